import type { Event } from "../api/types.ts";

const LONGEST_SECONDS = 300;
const SLICES = 20;

/** This session's own output tokens in equal slices of time, up to its latest event. Null with too little to draw. */
export function outputOverTime(
  events: readonly Event[],
  ownFrom: number,
): { seconds: number; slices: number[] } | null {
  const own = events.filter(({ seq, time }) => seq >= ownFrom && time > 0);
  const end = own.at(-1)?.time ?? 0;
  // What came before the events at hand is unknown, and must not be drawn as nothing.
  const seconds = Math.min(LONGEST_SECONDS, end - (own[0]?.time ?? 0));
  const replies = own.filter((event) => event.kind === "usage").filter((u) => !u.inherited && u.time >= end - seconds);
  if (seconds <= 0 || replies.length < 2) return null;
  const slices = Array.from({ length: SLICES }, () => 0);
  for (const { time, tokens } of replies) {
    const slice = Math.min(SLICES - 1, Math.floor((1 - (end - time) / seconds) * SLICES));
    slices[slice] = (slices[slice] ?? 0) + tokens.output;
  }
  return { seconds, slices };
}
