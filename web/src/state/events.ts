import type { Approval, Call, Event, EventPage, Job, Result } from "../api/types.ts";

/** A replay and the list of a session's changes hold all that they cover, so they reach back only this many events. */
export const FARTHEST_BACK = 50_000;

/** Puts an event in its place, or in that of the one it replaces. One from before the page is left to be loaded. */
export function withEvent(page: EventPage, event: Event): EventPage {
  const { events, more } = page;
  const before = events.findLastIndex(({ seq }) => seq <= event.seq);
  if (before < 0 && more) return page;
  const replaces = events[before]?.seq === event.seq;
  return { more, events: replaces ? events.with(before, event) : events.toSpliced(before + 1, 0, event) };
}

/** A call and what came of it. Its call is missing when that is older than the events at hand. */
export interface Step {
  kind: "step";
  id: string;
  seq: number;
  head: Call | Result;
  result?: Result;
  /** A second result: how a command ended after it had gone to the background. */
  later?: Result;
  approval?: Approval;
  job?: Job;
  /** No turn has ended since, so a result may still come. */
  open: boolean;
}

export type Entry = Step | Exclude<Event, Call | Result>;

export const timeOf = (entry: Entry) => (entry.kind === "step" ? entry.head.time : entry.time);

/** Events in reading order, with each result, approval and job folded into its call. */
export function toEntries(events: readonly Event[]): Entry[] {
  const entries: Entry[] = [];
  const steps = new Map<string | null, Step>();
  const turnEnded = events.findLast(({ kind }) => kind === "turn_end")?.seq ?? -1;
  for (const event of events) {
    const step = "call" in event ? steps.get(event.call) : undefined;
    const { id, seq } = event;
    if (event.kind === "call") {
      const started: Step = { kind: "step", id, seq, head: event, open: seq > turnEnded };
      steps.set(id, started);
      entries.push(started);
    } else if (event.kind === "result") {
      if (step && !step.result) step.result = event;
      else if (step) step.later = event;
      else entries.push({ kind: "step", id, seq, head: event, result: event, open: false });
    } else if (event.kind === "approval" && step) step.approval = event;
    else if (event.kind === "job" && step) step.job = event;
    else entries.push(event);
  }
  return entries;
}

/** What a step changed, or else what it proposed. A result's change without a diff went as proposed. */
export function changesOf({ head, result }: Pick<Step, "head" | "result">) {
  if (!result?.changes.length) return head.changes;
  return result.changes.map((change) => {
    const proposed = change.diff === null && head.changes.find(({ path }) => path === change.path);
    return proposed ? { ...proposed, op: change.op === "edit" ? proposed.op : change.op } : change;
  });
}

/** A result that changed a file, or failed to. */
export const touchesFiles = (event: Event): event is Result =>
  event.kind === "result" && (event.changes.length > 0 || event.action === "edit");

/** A tool's argument, as a person reads it. */
export const argumentText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
