import { TICKS_PER_SECOND } from "./game.ts";

/** After a longer stall the games lose time, so that nobody dies in a jump that was never drawn. */
export const MOST_TICKS_A_FRAME = 6;

/** It is told how many ticks have passed, at least one. */
type Runner = (ticks: number) => void;

const runners = new Set<Runner>();
let request = 0;
let last: number | null = null;
let owed = 0;

function frame(now: number): void {
  request = requestAnimationFrame(frame);
  owed = Math.min(owed + ((now - (last ?? now)) * TICKS_PER_SECOND) / 1000, MOST_TICKS_A_FRAME);
  last = now;
  // Rounding down would turn a 60 Hz screen's jitter into frames of no tick and of two.
  const ticks = Math.round(owed);
  if (ticks < 1) return;
  owed -= ticks;
  for (const runner of runners) runner(ticks);
}

/** Joins the one loop that all games share, until the result is called. With nobody in it, it asks for no frames. */
export function join(runner: Runner): () => void {
  if (!runners.size) {
    last = null;
    owed = 0;
    request = requestAnimationFrame(frame);
  }
  runners.add(runner);
  return () => {
    runners.delete(runner);
    if (!runners.size) cancelAnimationFrame(request);
  };
}
