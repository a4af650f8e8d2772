import type { Job, Thinking, Todos } from "../api/types.ts";
import type { Entry, Step } from "../state/events.ts";

/** A longer stretch of work is split wherever `seq` passes a multiple of `SPLIT_EVERY`, so that no group moves. */
const LONGEST_GROUP = 40;
const SPLIT_EVERY = 128;

export type Work = Step | Thinking | Todos | Job;

/** What an agent did between two things that were said. */
export interface Group {
  kind: "group";
  id: string;
  seq: number;
  work: Work[];
}

export type ChatRow = Group | Exclude<Entry, Work>;

const isWork = (entry: Entry): entry is Work => ["step", "thinking", "todo", "job"].includes(entry.kind);

export function inChat(entry: Entry, system: boolean): boolean {
  switch (entry.kind) {
    case "turn_start":
    case "usage":
    case "inherited":
      return false;
    case "turn_end":
      return entry.reason !== "completed";
    case "notice":
      return system;
    case "prompt":
      return system || entry.author !== "system";
    case "step":
      // The list that it wrote has a row of its own.
      return system || entry.head.action !== "todo" || entry.result?.outcome !== "ok";
    default:
      return true;
  }
}

function gather(entries: readonly Entry[], together: (group: Group, work: Work) => boolean): ChatRow[] {
  const rows: ChatRow[] = [];
  for (const entry of entries) {
    const last = rows.at(-1);
    if (!isWork(entry)) rows.push(entry);
    else if (last?.kind === "group" && together(last, entry)) last.work.push(entry);
    else rows.push({ kind: "group", id: entry.id, seq: entry.seq, work: [entry] });
  }
  return rows;
}

/** Work before `ownFrom` is another session's, and is not grouped with this one's. */
export function toChatRows(entries: readonly Entry[], ownFrom: number): ChatRow[] {
  const stretch = ({ seq }: { seq: number }) => Math.floor(seq / SPLIT_EVERY);
  return gather(entries, (group, work) => group.seq < ownFrom === work.seq < ownFrom).flatMap((row) =>
    row.kind === "group" && row.work.length > LONGEST_GROUP
      ? gather(row.work, (group, work) => stretch(group) === stretch(work))
      : row,
  );
}
