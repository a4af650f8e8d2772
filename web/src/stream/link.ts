import { effect, signal } from "@preact/signals";
import { api, token, withheld } from "../api/client.ts";
import type { Update } from "../api/types.ts";
import { Hub, type Message, type Tab, type Wish } from "./hub.ts";

/** Something on the page that stays in step with the server. */
export interface Follower {
  /** The session whose events it wants, if any. */
  readonly watched: string | null;
  reload(): void;
  apply(update: Update): void;
}

const POLL_MS = 2000;
/** A stream that is back this soon was never missed. */
const GRACE_MS = 700;

export const link = signal<"connecting" | "live" | "polling" | "stale">("connecting");
/** When the server last answered, in milliseconds by this machine's clock. */
export let lastHeard = Date.now();

const followers = new Set<Follower>();
const awake = signal(true);
let send: (wish: Wish) => void = () => {};
/** The timer of the current outage. Its identity tells a late poll that the outage is over. */
let outage: { timer?: ReturnType<typeof setTimeout> } | null = null;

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
export function announce(): void {
  const bearer = token.peek();
  const sessions = [...followers].flatMap(({ watched }) => watched ?? []);
  send(bearer && awake.peek() ? { token: bearer, sessions } : null);
}

function receive(message: Message): void {
  if (message.type === "down") {
    outage ??= { timer: setTimeout(poll, GRACE_MS) };
    return;
  }
  lastHeard = Date.now();
  if (message.type === "sync") {
    endOutage();
    link.value = "live";
    for (const follower of followers) {
      if (message.list || message.sessions.includes(follower.watched ?? "")) follower.reload();
    }
  } else {
    for (const follower of followers) follower.apply(message);
  }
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
    await api.info();
    lastHeard = Date.now();
    setLink("polling");
    for (const follower of followers) follower.reload();
  } catch {
    setLink("stale");
  }
  clearTimeout(overdue);
  if (outage === current) current.timer = setTimeout(poll, POLL_MS);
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
  effect(() => {
    if (!token.value || !awake.value) {
      endOutage();
      link.value = "connecting";
      withheld.value = null;
    }
    announce();
  });
}
