import type { Entry } from "../state/events.ts";

export const DEED_KINDS = ["command", "call", "said", "edit", "failure", "wait"] as const;
export type DeedKind = (typeof DEED_KINDS)[number];

/** One mark on a lane, from one Unix time to another. */
export interface Deed {
  kind: DeedKind;
  from: number;
  to: number;
  entry?: Entry;
}

/** A call without a result lasts until `runningUntil`, or no time at all if that is null. */
export function deedOf(entry: Entry, runningUntil: number | null): Deed | null {
  if (entry.kind === "step") {
    const { head, result, open } = entry;
    const failed = result?.outcome === "failed" || result?.outcome === "rejected" || Boolean(result?.exit_code);
    const kind = failed ? "failure" : head.action === "command" || head.action === "edit" ? head.action : "call";
    return { kind, from: head.time, to: result?.time ?? ((open && runningUntil) || head.time), entry };
  }
  const spoken = entry.kind === "reply" || (entry.kind === "prompt" && entry.author !== "system");
  if (!spoken && entry.kind !== "problem") return null;
  return { kind: spoken ? "said" : "failure", from: entry.time, to: entry.time, entry };
}

/** Each kind has a height of its own, in a lane that is 14 high. */
const BANDS: Record<DeedKind, [top: number, height: number]> = {
  said: [1, 3],
  edit: [2, 10],
  command: [5, 4],
  call: [10, 3],
  failure: [0, 14],
  wait: [2, 10],
};

/** The outline of one mark. A failure is the bar of its call, ending in a stroke across the lane. */
export function outline(kind: DeedKind, left: number, right: number): string {
  const box = ([top, height]: [number, number], x: number, width: number) =>
    `M${x.toFixed(1)} ${top}h${width.toFixed(1)}v${height}h${(-width).toFixed(1)}z`;
  const width = Math.max(2, right - left - 1);
  if (kind === "failure") return box(BANDS.command, left, width) + box(BANDS.failure, left + width - 2, 2);
  return kind === "edit" ? box(BANDS.edit, right - 2, 2) : box(BANDS[kind], left, width);
}
