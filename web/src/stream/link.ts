import { effect, signal } from "@preact/signals";
import { api, askAgain, token, withheld } from "../api/client.ts";
import type { Update } from "../api/types.ts";
import { Hub, type Message, SILENCE_MS, type Tab, type Wish } from "./hub.ts";

/** Something on the page that stays in step with the server. */
export interface Follower {
  /** The session whose events it wants, if any. */
  readonly watched: string | null;
  reload(): void;
  apply(update: Update): void;
}

const POLL_MS = 2000;
/** A poll that is lost must not keep the next one waiting for long. */
const POLL_LIMIT_MS = 6000;
/** A stream that is back this soon was never missed. */
const GRACE_MS = 700;

export const link = signal<"connecting" | "live" | "polling" | "stale">("connecting");
/** When the server last answered, in milliseconds by this machine's clock. */
export let lastHeard = Date.now();

const followers = new Set<Follower>();
const awake = signal(true);
let send: (wish: Wish) => void = () => {};
/** The timer of the current outage. Its identity tells a late poll that the outage is over. */
let outage: { timer?: ReturnType<typeof setTimeout>; missed?: boolean } | null = null;

export function follow(follower: Follower): () => void {
  followers.add(follower);
  announce();
  return () => {
    followers.delete(follower);
    announce();
  };
}

/** Whether following this session now makes the stream take it on, and then ask its follower to load. */
export function willSync(session: string | null): boolean {
  return session !== null && link.peek() === "live" && ![...followers].some(({ watched }) => watched === session);
}

/** Tells the hub what this tab wants. Call it when a follower's `watched` changes. */
export function announce(afresh = false): void {
  const bearer = token.peek();
  const sessions = [...followers].flatMap(({ watched }) => watched ?? []);
  send(bearer && awake.peek() ? { token: bearer, sessions, afresh } : null);
}

/** Says what the stream would have said, had it been open when the privacy rules changed. */
export function resetAll(): void {
  for (const follower of followers) follower.apply({ type: "reset", session: null });
}

function receive(message: Message): void {
  if (message.type === "down") {
    beginOutage();
    return;
  }
  lastHeard = Date.now();
  if (message.type === "sync") {
    if (link.peek() === "stale") askAgain();
    endOutage();
    link.value = "live";
    for (const follower of followers) {
      if (message.list || message.sessions.includes(follower.watched ?? "")) follower.reload();
    }
  } else {
    for (const follower of followers) follower.apply(message);
  }
}

function beginOutage(): void {
  outage ??= { timer: setTimeout(poll, GRACE_MS) };
}

function endOutage(): void {
  clearTimeout(outage?.timer);
  outage = null;
}

/** Keeps the page fresh behind a proxy that holds the stream back. With no answer, the page is stale. */
async function poll(): Promise<void> {
  const current = outage;
  if (!current) return;
  const setLink = (state: "polling" | "stale") => {
    if (outage === current) link.value = state;
  };
  const overdue = setTimeout(() => setLink("stale"), POLL_MS);
  try {
    await api.ping(POLL_LIMIT_MS);
    if (current.missed || isOverdue()) askAgain();
    current.missed = false;
    lastHeard = Date.now();
    setLink("polling");
    for (const follower of followers) follower.reload();
  } catch {
    current.missed = true;
    setLink("stale");
  }
  clearTimeout(overdue);
  if (outage === current) current.timer = setTimeout(poll, POLL_MS);
}

const isOverdue = () => Date.now() - lastHeard > SILENCE_MS;

/** After sleep or a change of network, no connection is to be trusted, and no timer has run that would say so. */
function reconnect(): void {
  if (!token.peek() || !awake.peek()) return;
  if (isOverdue() && link.peek() !== "connecting") link.value = "stale";
  askAgain();
  endOutage();
  beginOutage();
  announce(true);
}

function connectToHub(): (wish: Wish) => void {
  if (typeof SharedWorker === "undefined") {
    const hub = new Hub();
    const tab: Tab = (message) => queueMicrotask(() => receive(message));
    return (wish) => hub.hear(tab, wish);
  }
  const { port } = new SharedWorker(new URL("./worker.ts", import.meta.url), { name: "tailtower" });
  port.onmessage = ({ data }) => receive(data);
  return (wish) => port.postMessage(wish);
}

export function startLink(): void {
  send = connectToHub();
  // A frozen tab would only pile up messages. It loads afresh when it wakes.
  const setAwake = (value: boolean) => () => {
    awake.value = value;
  };
  addEventListener("pagehide", setAwake(false));
  addEventListener("pageshow", setAwake(true));
  document.addEventListener("freeze", setAwake(false));
  document.addEventListener("resume", setAwake(true));
  document.addEventListener("visibilitychange", () => document.hidden || reconnect());
  addEventListener("online", reconnect);
  addEventListener("offline", reconnect);
  // A laptop that wakes with the page in front sends no event at all.
  setInterval(() => link.peek() === "live" && !outage && isOverdue() && reconnect(), POLL_MS);
  effect(() => {
    endOutage();
    if (!token.value) {
      link.value = "connecting";
      withheld.value = null;
    } else if (awake.value) {
      if (link.peek() === "connecting") lastHeard = Date.now();
      else if (isOverdue()) link.value = "stale";
      // A proxy that buffers would otherwise keep the first screen empty until the stream gives up.
      beginOutage();
    }
    announce();
  });
}
