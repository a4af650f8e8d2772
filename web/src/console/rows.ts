import type { Event, Job, PermissionChange } from "../api/types.ts";
import type { Entry, Step } from "../state/events.ts";

/** One command, run once or several times in a row to the same end. */
export interface Repeats {
  kind: "repeats";
  id: string;
  seq: number;
  runs: Step[];
}

export type ConsoleRow = Repeats | Job | PermissionChange;

const isCommand = (entry: Entry): entry is Step => entry.kind === "step" && entry.head.action === "command";

export const belongsInConsole = (entry: Entry) =>
  isCommand(entry) || entry.kind === "job" || (entry.kind === "permission" && entry.alert);

export function commandFailed(event: Event): boolean {
  if (event.kind === "job") return event.status === "failed";
  if (event.kind !== "result" || event.action !== "command") return false;
  return event.outcome === "failed" || (event.outcome === "ok" && Boolean(event.exit_code));
}

function isRepeat(a: Step, b: Step): boolean {
  // Two clipped commands may differ in the part that is not here.
  if (!a.result || !b.result || a.job || b.job || a.later || b.later || b.head.clipped) return false;
  const sameEnd = a.result.outcome === b.result.outcome && a.result.exit_code === b.result.exit_code;
  return sameEnd && a.head.target === b.head.target;
}

/** Runs before `ownFrom` are another session's, and are not merged with this one's. */
export function toConsoleRows(entries: readonly Entry[], ownFrom: number): ConsoleRow[] {
  const rows: ConsoleRow[] = [];
  for (const entry of entries.filter(belongsInConsole)) {
    const last = rows.at(-1);
    if (entry.kind === "job" || entry.kind === "permission") rows.push(entry);
    else if (entry.kind === "step") {
      const runs = last?.kind === "repeats" && last.seq < ownFrom === entry.seq < ownFrom ? last.runs : [];
      if (runs[0] && isRepeat(runs[0], entry)) runs.push(entry);
      else rows.push({ kind: "repeats", id: entry.id, seq: entry.seq, runs: [entry] });
    }
  }
  return rows;
}
