import type { Ink, Pen } from "./game.ts";

export interface Spark {
  x: number;
  y: number;
  dx: number;
  dy: number;
  ticksLeft: number;
  ink: Ink;
}

const LIFE = 26;
const DRAG = 0.93;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Adds a burst. It draws on no chance, so decoration never changes a seed's game. */
export function burst(sparks: Spark[], x: number, y: number, ink: Ink, count = 8, speed = 1.4): void {
  for (let index = 0; index < count; index++) {
    const angle = x + y + index * GOLDEN_ANGLE;
    const pace = speed * (1 - (0.6 * index) / count);
    sparks.push({ x, y, dx: pace * Math.cos(angle), dy: pace * Math.sin(angle), ticksLeft: LIFE - (index % 8), ink });
  }
}

/** One tick: returns the sparks that still glow. `wind` carries them sideways, as a scrolling field does. */
export const drift = (sparks: readonly Spark[], wind = 0): Spark[] =>
  sparks
    .filter(({ ticksLeft }) => ticksLeft > 1)
    .map(({ x, y, dx, dy, ticksLeft, ink }) => ({
      x: x + dx + wind,
      y: y + dy,
      dx: dx * DRAG,
      dy: dy * DRAG + 0.02,
      ticksLeft: ticksLeft - 1,
      ink,
    }));

export function drawSparks(pen: Pen, sparks: readonly Spark[]): void {
  for (const { x, y, ticksLeft, ink } of sparks) {
    const left = ticksLeft / LIFE;
    pen.circle(x, y, 0.5 + left, ink, { alpha: Math.min(1, 1.5 * left) });
  }
}
