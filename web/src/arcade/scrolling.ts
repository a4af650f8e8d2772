/** What the games that scroll sideways share. */
import { type Key, TICKS_PER_SECOND, WIDTH } from "./game.ts";
import { seeded } from "./random.ts";

/** From 0 to 1, and always the same for one index. */
export const grain = (index: number) => seeded(index)();

/** The evenly spaced places of an endless layer that are on the field, or partly so, at this distance. */
export function inView(distance: number, spacing: number): { x: number; index: number }[] {
  const first = Math.floor(distance / spacing) - 1;
  return Array.from({ length: Math.ceil(WIDTH / spacing) + 3 }, (_, offset) => ({
    x: (first + offset) * spacing - distance,
    index: first + offset,
  }));
}

export const hasJump = (keys: readonly Key[]) => keys.includes("space") || keys.includes("up");

/** How far Tail misjudges one obstacle. It tires, so that it loses in the end: up to 1 either way for each minute. */
export const slip = (obstacle: number, ticks: number) => ((2 * grain(obstacle) - 1) * ticks) / (60 * TICKS_PER_SECOND);
