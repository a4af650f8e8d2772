import type { Ink, Pen, Point } from "./game.ts";

export interface Pose {
  /** Clockwise, in radians. */
  turn?: number;
  /** Above 1 is wide and flat, below 1 tall and thin. */
  squash?: number;
  /** Where the pupil looks on the field, each from -1 to 1. */
  gaze?: Point;
  ink?: Ink;
  alpha?: number;
}

/** Points given around the origin, turned about it and moved to x and y. */
export function placed(points: readonly Point[], x: number, y: number, turn = 0): Point[] {
  const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  return points.map(([across, down]) => [x + across * cos - down * sin, y + across * sin + down * cos]);
}

/** A chevron that points right, with an eye in its opening. It fills a square of `size` around x and y. */
export function drawTail(pen: Pen, x: number, y: number, size: number, pose: Pose = {}): void {
  const { turn = 0, squash = 1, gaze = [1, 0], ink = "tail", alpha = 1 } = pose;
  const [wide, tall] = [size * squash, size / squash];
  const chevron: Point[] = [
    [-0.14 * wide, -0.42 * tall],
    [0.42 * wide, 0],
    [-0.14 * wide, 0.42 * tall],
  ];
  pen.line(placed(chevron, x, y, turn), ink, { stroke: 0.17 * size, alpha });
  const [eyeX, eyeY] = placed([[-0.24 * wide, 0]], x, y, turn)[0] as Point;
  const radius = 0.22 * size;
  pen.circle(eyeX, eyeY, radius, "sunken", { alpha });
  pen.circle(eyeX, eyeY, radius, ink, { stroke: 0.08 * size, alpha });
  pen.circle(eyeX + gaze[0] * 0.3 * radius, eyeY + gaze[1] * 0.3 * radius, 0.48 * radius, ink, { alpha });
}
