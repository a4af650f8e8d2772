export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const clamp = (value: number, least: number, most: number) => Math.min(most, Math.max(least, value));
export const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** Where each arrow leads on a grid. */
export const STEPS = { up: [0, -1], right: [1, 0], down: [0, 1], left: [-1, 0] } as const;
export type Direction = keyof typeof STEPS;
export const DIRECTIONS = Object.keys(STEPS) as Direction[];
export const OPPOSITE = { up: "down", right: "left", down: "up", left: "right" } as const;
