import { effect } from "@preact/signals";
import type { Attention, Session } from "../api/types.ts";
import { hostName } from "../fleet/members.ts";
import { catalog } from "../state/catalog.ts";
import { rememberedSwitch } from "../state/remembered.ts";
import { navigate } from "../state/route.ts";
import { tabHidden } from "../state/settings.ts";
import { serviceWorker } from "../webapp/install.ts";
import { words } from "../words/index.ts";

const TOLD = "tailtower.told";
const IN_FRONT = "tailtower.inFront";
const REMEMBERED = 500;

export const canNotify = "Notification" in window && "locks" in navigator;
export const notifying = rememberedSwitch("notify", false);

/** Holds a lock that all tabs know, from when it is granted until the returned function is called. */
function hold(name: string, mode: LockMode, start: () => () => void = () => () => {}): () => void {
  const release = new AbortController();
  const { signal } = release;
  const held = () =>
    new Promise<void>((done) => {
      if (signal.aborted) return done();
      const stop = start();
      signal.addEventListener("abort", () => done(stop()));
    });
  navigator.locks.request(name, { mode, signal }, held).catch(() => {});
  return () => release.abort();
}

/** A restarted server may date a wait anew, so one is also known by where its own log stands. */
function marksOf({ id, updated }: Session, { kind, since, session }: Attention): string[] {
  const isOwn = (session ?? id) === id;
  return [`${id} since ${since}`, ...(isOwn ? [`${id} ${kind} at ${updated}`] : [])];
}

/** Notes the wait, and says whether it was new. */
function isNews(marks: string[]): boolean {
  const told = localStorage.getItem(TOLD)?.split("\n") ?? [];
  const unknown = marks.filter((mark) => !told.includes(mark));
  if (unknown.length) localStorage.setItem(TOLD, [...told, ...unknown].slice(-REMEMBERED).join("\n"));
  return unknown.length === marks.length;
}

async function announce(session: Session, attention: Attention): Promise<void> {
  const { held = [] } = await navigator.locks.query();
  if (!document.hidden || held.some(({ name }) => name === IN_FRONT) || Notification.permission !== "granted") return;
  const t = words();
  const title = [t.attention[attention.kind], attention.tool].filter(Boolean).join(t.colon);
  const options = {
    body: [session.title ?? t.untitled, hostName(session), session.project?.name, session.source_label]
      .filter(Boolean)
      .join(" · "),
    tag: `${session.id} ${attention.since}`,
  };
  // A phone shows only those that come from a service worker.
  const worker = await serviceWorker();
  if (worker) return worker.showNotification(title, options);
  const notification = new Notification(title, options);
  notification.onclick = () => {
    focus();
    navigate("/inbox");
    notification.close();
  };
}

function announceWaits(): () => void {
  const looked = new WeakSet<Session>();
  return effect(() => {
    for (const session of catalog.sessions.value) {
      const { attention } = session;
      if (!attention || attention.certainty === "unsure" || looked.has(session)) continue;
      looked.add(session);
      // A phone's browser may offer notifications and then refuse to make one.
      if (isNews(marksOf(session, attention))) announce(session, attention).catch(() => {});
    }
  });
}

/** One tab speaks for all, and only while none of them is in front. */
export function startNotifying(): void {
  if (!canNotify) return;
  effect(() => (notifying.value ? hold("tailtower.notifier", "exclusive", announceWaits) : undefined));
  effect(() => (notifying.value && !tabHidden.value ? hold(IN_FRONT, "shared") : undefined));
}
