/** For a piece that slides from side to side. */
import type { Input, Key } from "./game.ts";

/** -1 for left, 1 for right, 0 for both or neither. */
export const sideways = ({ held }: Input) => Number(held.includes("right")) - Number(held.includes("left"));

/** The arrow that leads to `goal`, or none within `slack` of it. */
export const towards = (from: number, goal: number, slack: number): Key[] =>
  Math.abs(goal - from) <= slack ? [] : [goal < from ? "left" : "right"];

/** Where something that bounces between two walls is, given where it would be without them. */
export function rebounded(x: number, least: number, most: number): number {
  const span = most - least;
  return most - Math.abs((Math.abs(x - least) % (2 * span)) - span);
}
