import {
  type Game,
  HEIGHT,
  NO_INPUT,
  OPENING,
  type Pen,
  type Point,
  type Random,
  type Standing,
  tap,
  WIDTH,
} from "../game.ts";
import { DIRECTIONS, type Direction, OPPOSITE, STEPS } from "../geometry.ts";
import { pick } from "../random.ts";

export const COLUMNS = 25;
export const ROWS = 14;
const CELL = 12;
const LEFT = (WIDTH - COLUMNS * CELL) / 2;
const TOP = (HEIGHT - ROWS * CELL) / 2;
const CELLS = Array.from({ length: COLUMNS * ROWS }, (_, cell) => cell);
const GRACE_TICKS = 75;
export const MEALS_A_LEVEL = 5;
/** In moves: enough to reach it from the far corner. */
export const GEM_LASTS = 45;
const RIPPLE_TICKS = 24;

/** A cell is its row times `COLUMNS`, plus its column. */
export interface Snake extends Standing {
  /** The head first. */
  body: number[];
  /** Where the tail was before the last move. */
  trail: number;
  heading: Direction;
  /** Pressed and not yet made, so that two quick keys give a U-turn. */
  turns: Direction[];
  /** Ticks until the next move. */
  wait: number;
  food: number;
  gem: { cell: number; moves: number } | null;
  meals: number;
  ripple: { cell: number; tick: number; points: number } | null;
  tick: number;
}

export const cellAt = (column: number, row: number) => row * COLUMNS + column;
const placeOf = (cell: number): Point => [cell % COLUMNS, Math.floor(cell / COLUMNS)];
const headOf = ({ body }: Snake) => body[0] as number;
export const ticksAMove = (level: number) => Math.max(4, 10 - Math.ceil(level / 2));

/** Undefined is the wall. */
function beside(cell: number, direction: Direction): number | undefined {
  const column = (cell % COLUMNS) + STEPS[direction][0];
  const row = Math.floor(cell / COLUMNS) + STEPS[direction][1];
  return column >= 0 && column < COLUMNS && row >= 0 && row < ROWS ? cellAt(column, row) : undefined;
}

const NEIGHBOURS = CELLS.map((cell) => DIRECTIONS.flatMap((direction) => beside(cell, direction) ?? []));

function emptyCell(taken: (number | undefined)[], random: Random): number | undefined {
  const empty = CELLS.filter((cell) => !taken.includes(cell));
  return pick(random, empty);
}

function move(state: Snake, random: Random): void {
  state.heading = state.turns.shift() ?? state.heading;
  const head = beside(headOf(state), state.heading);
  // The tail's cell is free by the time that the head gets there.
  if (head === undefined || state.body.slice(0, -1).includes(head)) {
    state.over = "lost";
    return;
  }
  state.trail = state.body.at(-1) as number;
  state.body.unshift(head);
  if (head === state.gem?.cell) {
    earn(state, 50);
    state.gem = null;
  } else if (state.gem && --state.gem.moves === 0) state.gem = null;
  if (head === state.food) eat(state, random);
  else state.body.pop();
  state.wait = ticksAMove(state.level);
}

function earn(state: Snake, points: number): void {
  state.ripple = { cell: headOf(state), tick: state.tick, points: points * state.level };
  state.score += state.ripple.points;
}

function eat(state: Snake, random: Random): void {
  earn(state, 10);
  state.meals += 1;
  const food = emptyCell(state.body, random);
  if (food === undefined) state.over = "won";
  else state.food = food;
  if (food === state.gem?.cell) state.gem = null;
  if (state.meals % MEALS_A_LEVEL) return;
  state.level += 1;
  const cell = emptyCell([...state.body, food], random);
  if (cell !== undefined) state.gem = { cell, moves: GEM_LASTS };
}

/** The moves to each cell, or 0 where there is no way. A part of the body is passable once the tail has left it. */
function survey(body: readonly number[], from: number): Uint16Array {
  const blockedFor = new Uint16Array(CELLS.length);
  for (const [place, cell] of body.entries()) blockedFor[cell] = body.length - place;
  const moves = new Uint16Array(CELLS.length);
  moves[from] = 1;
  const queue = [from];
  for (const cell of queue) {
    const then = (moves[cell] as number) + 1;
    for (const next of NEIGHBOURS[cell] ?? []) {
      if (moves[next] || then <= (blockedFor[next] as number)) continue;
      moves[next] = then;
      queue.push(next);
    }
  }
  return moves;
}

/** Room to live in comes first, then a short way to the prize, then going straight. */
function merit(state: Snake, direction: Direction): number {
  const cell = beside(headOf(state), direction);
  if (cell === undefined || state.body.slice(0, -1).includes(cell)) return Number.NEGATIVE_INFINITY;
  const moves = survey(state.body, cell);
  const canFollowTail = state.body.some((part) => moves[part]);
  if (!canFollowTail) return moves.filter(Boolean).length - 10_000;
  const toGem = state.gem ? moves[state.gem.cell] : 0;
  const distance = toGem && toGem <= (state.gem?.moves ?? 0) ? toGem : 100 + (moves[state.food] || 500);
  return (direction === state.heading ? 0.5 : 0) - distance;
}

function centre(cell: number): Point {
  const [column, row] = placeOf(cell);
  return [LEFT + (column + 0.5) * CELL, TOP + (row + 0.5) * CELL];
}

function partWay(from: number, to: number, part: number): Point {
  const [[x, y], [toX, toY]] = [centre(from), centre(to)];
  return [x + (toX - x) * part, y + (toY - y) * part];
}

function drawBoard(pen: Pen): void {
  const [width, height] = [COLUMNS * CELL, ROWS * CELL];
  for (let column = 1; column < COLUMNS; column++) pen.rect(LEFT + column * CELL - 0.25, TOP, 0.5, height, "raised");
  for (let row = 1; row < ROWS; row++) pen.rect(LEFT, TOP + row * CELL - 0.25, width, 0.5, "raised");
  pen.rect(LEFT - 1, TOP - 1, width + 2, height + 2, "line-strong", { stroke: 1.5, radius: 4 });
}

function drawPrizes({ food, gem, ripple, tick }: Snake, pen: Pen): void {
  pen.circle(...centre(food), 6.5 + Math.sin(tick / 9), "danger", { alpha: 0.18 });
  pen.circle(...centre(food), 4, "danger");
  if (gem) {
    pen.circle(...centre(gem.cell), 5 + (6 * gem.moves) / GEM_LASTS, "warn", { stroke: 0.8, alpha: 0.6 });
    pen.path("M0-5.5 4.5 0 0 5.5-4.5 0Z", ...centre(gem.cell), "warn");
  }
  const age = ripple ? (tick - ripple.tick) / RIPPLE_TICKS : 1;
  if (!ripple || age >= 1) return;
  const [x, y] = centre(ripple.cell);
  pen.circle(x, y, 6 + 12 * age, "tail", { stroke: 1.2, alpha: 1 - age });
  pen.text(`+${ripple.points}`, x, y + (y < 30 ? 1 : -1) * (12 + 8 * age), "text", { align: "center", alpha: 1 - age });
}

/** It glides from the last cells to the present ones. */
function drawSnake(state: Snake, pen: Pen): void {
  const { body, trail, wait, level, over } = state;
  const part = over || state.tick < GRACE_TICKS ? 1 : 1 - (wait - 1) / ticksAMove(level);
  const [first = 0, second = 0] = body;
  const [x, y] = partWay(second, first, part);
  const spine = [[x, y] as Point, ...body.slice(1).map(centre), partWay(trail, body.at(-1) as number, part)];
  pen.line(spine, "tail", { stroke: 8.5, alpha: 0.8 });
  pen.line(spine, "sunken", { stroke: 1.5, alpha: 0.25 });
  pen.circle(x, y, 5.8, over === "lost" ? "danger" : "tail");
  const [ahead, down] = STEPS[state.heading];
  for (const side of [-2.4, 2.4])
    pen.circle(x + ahead * 1.6 - down * side, y + down * 1.6 + ahead * side, 1.3, "sunken");
}

const snake: Game<Snake> = {
  start(random) {
    const body = [6, 5, 4, 3].map((column) => cellAt(column, ROWS / 2));
    return {
      ...OPENING,
      body,
      trail: body.at(-1) as number,
      heading: "right",
      turns: [],
      wait: GRACE_TICKS,
      food: emptyCell(body, random) as number,
      gem: null,
      meals: 0,
      ripple: null,
      tick: 0,
    };
  },

  step(state, { pressed }, random) {
    state.tick += 1;
    for (const key of pressed) {
      const last = state.turns.at(-1) ?? state.heading;
      if (key !== "space" && key !== last && key !== OPPOSITE[last] && state.turns.length < 2) state.turns.push(key);
    }
    if (--state.wait === 0) move(state, random);
  },

  pilot(state) {
    if (state.wait > 1) return NO_INPUT;
    const merits = DIRECTIONS.map((direction) => merit(state, direction));
    const best = DIRECTIONS[merits.indexOf(Math.max(...merits))] as Direction;
    return best === state.heading ? NO_INPUT : tap(best);
  },

  draw(state, pen) {
    drawBoard(pen);
    drawSnake(state, pen);
    drawPrizes(state, pen);
  },
};

export default snake;
