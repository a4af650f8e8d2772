/** How Tail feels. Nothing here knows the browser or the clock. */
import type { Event, Session } from "../api/types.ts";

/** The model takes this long between any two steps. */
export const SILENT_SECONDS = 2;
export const BORED_SECONDS = 15;
const DOZE_SECONDS = 90;
export const STALLED_SECONDS = 300;
/** For this long, an event or another agent's wait is news. */
const NEWS_SECONDS = 60;
const DIZZY_CLICKS = 5;
const DIZZY_WITHIN_MS = 1800;
const LINE_CHARACTERS = 200;

export type Mood = "resting" | "watching" | "thinking" | "stalled" | "calling" | "glum" | "dozing";
export type Reaction = "success" | "failure" | "finish" | "prompt" | "waking" | "petted" | "dizzy";
export type Watched = Pick<Session, "id" | "state" | "updated" | "attention"> & {
  status: Pick<Session["status"], "doing">;
};

export const waitsOnModel = ({ state, status }: Watched) =>
  state === "working" && (status.doing === "thinking" || status.doing === "replying");

/** `attended` is when a person last came near. That wakes a dozing Tail, but does not hide a stall. */
export function moodOf(session: Watched, now: number, attended = 0): Mood {
  const { state, updated } = session;
  if (state === "needs_you") return "calling";
  if (waitsOnModel(session)) return now - (updated ?? now) >= STALLED_SECONDS ? "stalled" : "thinking";
  if (state === "working") return "watching";
  if (now - Math.max(updated ?? 0, attended) >= DOZE_SECONDS) return "dozing";
  return state === "failed" || state === "crashed" ? "glum" : "resting";
}

export const isFresh = ({ attention }: Watched, now: number) => now - (attention?.since ?? now) < NEWS_SECONDS;

/** Whom else Tail calls for. While its own agent works, an old wait is left to the top bar. */
export function calledFor<Other extends Watched>(own: Watched, waiting: readonly Other[], now: number) {
  return waiting.find((other) => other.id !== own.id && (own.state !== "working" || isFresh(other, now)));
}

/** An event that replaces a known one is no news, unless it ends a job. Nor is one that reached the log late. */
export const isNews = (event: Event, knownSeq: number, now: number) =>
  event.kind === "job" && event.ended !== null
    ? now - event.ended < NEWS_SECONDS
    : event.seq > knownSeq && now - event.time < NEWS_SECONDS;

export function reactionTo(event: Event): Reaction | null {
  switch (event.kind) {
    case "prompt":
      return event.author === "system" ? null : "prompt";
    case "problem":
      return "failure";
    case "job":
      return event.status === "failed" ? "failure" : null;
    case "turn_end":
      return event.reason === "completed" ? "finish" : event.reason === "failed" ? "failure" : null;
    case "result":
      if (event.outcome === "failed" || event.exit_code) return "failure";
      // Reads and searches come too thick to cheer for.
      return event.outcome === "ok" && (event.action === "command" || event.action === "edit") ? "success" : null;
    default:
      return null;
  }
}

/** `clicks` are times in milliseconds, the newest last. */
export function reactionToClicks(clicks: readonly number[]): Reaction {
  const span = (clicks.at(-1) ?? 0) - (clicks.at(-DIZZY_CLICKS) ?? Number.NEGATIVE_INFINITY);
  return span <= DIZZY_WITHIN_MS ? "dizzy" : "petted";
}

/** When the model was last handed the word, and the newest line of its reasoning in this turn. */
export function thoughtOf(events: readonly Event[]): { since: number | null; line: string } {
  const handed = events.findLast(({ kind }) => kind === "prompt" || kind === "result" || kind === "turn_start");
  const last = events.findLast((event) =>
    event.kind === "thinking" ? event.text.trim() : event.kind === "turn_start" || event.kind === "turn_end",
  );
  const text = last?.kind === "thinking" ? last.text.trim() : "";
  const line = text.slice(text.lastIndexOf("\n") + 1).trim();
  return { since: handed?.time ?? null, line: line.replace(/^\*\*(.*)\*\*$/, "$1").slice(0, LINE_CHARACTERS) };
}
