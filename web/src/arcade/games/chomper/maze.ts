import type { Point } from "../../game.ts";
import { DIRECTIONS, type Direction, STEPS } from "../../geometry.ts";

/** The left half, mirrored about its last column: # wall, . pellet, o power pellet, - door, _ den. */
const HALF = [
  "################",
  "#.......#.......",
  "#.###.#.#.###.##",
  "#o#...#.........",
  "#.#.#####.#.####",
  "#.........#.    ",
  "###.#.###.#.###-",
  "   .#...#...#___",
  "###.###.#.#.####",
  "#.........#.    ",
  "#.###.#####.###.",
  "#...#.......#...",
  "###.#.###.#.#.##",
  "#o....#...#.... ",
  "#.#####.#####.##",
  "#...............",
  "################",
];
export const COLUMNS = 31;
export const ROWS = HALF.length;

/** A cell is an index into this. */
export const TILES = HALF.flatMap((row) => [...row, ...[...row].reverse().slice(1)]);
export const cellAt = (x: number, y: number) => y * COLUMNS + ((x + COLUMNS) % COLUMNS);
export const placeOf = (cell: number): [number, number] => [cell % COLUMNS, Math.floor(cell / COLUMNS)];

export const START = cellAt(15, 13);
export const PORCH = cellAt(15, 5);
export const DEN = cellAt(15, 7);

export function beside(cell: number, direction: Direction): number {
  const [x, y] = placeOf(cell);
  return cellAt(x + STEPS[direction][0], y + STEPS[direction][1]);
}

export const inDen = (cell: number) => TILES[cell] === "_" || TILES[cell] === "-";
export const isCorridor = (cell: number) => TILES[cell] !== "#" && !inDen(cell);
export const inTunnel = (cell: number) => TILES[cell] === " " && Math.abs(placeOf(cell)[0] - 15) > 12;

const NEIGHBOURS = TILES.map((_, cell) =>
  DIRECTIONS.map((way) => beside(cell, way)).filter((next) => (TILES[next] ?? "#") !== "#"),
);

/** The steps from the nearest source to each cell that `allows` lets the walk reach. */
export function stepsFrom(sources: number[], allows = (_cell: number, _steps: number) => true): Map<number, number> {
  const reached = new Map(sources.map((cell) => [cell, 0]));
  for (const [cell, steps] of reached) {
    for (const next of NEIGHBOURS[cell] ?? [])
      if (!reached.has(next) && allows(next, steps + 1)) reached.set(next, steps + 1);
  }
  return reached;
}

/** Path data in cells, through the middle of every wall. */
export const WALLS = TILES.flatMap((tile, cell) => {
  const [x, y] = placeOf(cell);
  if (tile !== "#") return [];
  return [
    x + 1 < COLUMNS && TILES[cell + 1] === "#" ? `M${x} ${y}h1` : "",
    TILES[cell + COLUMNS] === "#" ? `M${x} ${y}v1` : "",
  ];
}).join("");

/** It is `along` the way from its cell to the next one. */
export interface Walker {
  cell: number;
  heading: Direction;
  along: number;
}

export function whereIs({ cell, heading, along }: Walker, ahead = 0): Point {
  const [x, y] = placeOf(cell);
  return [x + STEPS[heading][0] * (along + ahead), y + STEPS[heading][1] * (along + ahead)];
}
