/** Falling blocks. Rows count up from the floor, and turning follows the Super Rotation System. */
import {
  type Game,
  type Ink,
  type Input,
  NO_INPUT,
  OPENING,
  type Pen,
  type Point,
  type Random,
  type Standing,
  TICKS_PER_SECOND,
  tap,
} from "../game.ts";
import { shuffled } from "../random.ts";
import { burst, drawSparks, drift, type Spark } from "../sparks.ts";

export const COLUMNS = 10;
export const ROWS = 20;
export const LOCK_DELAY = 30;
export const LOCK_RESETS = 15;
export const REPEAT_DELAY = 10;
export const REPEAT_EVERY = 2;
export const CLEAR_TICKS = 18;
const LINE_SCORES = [0, 100, 300, 500, 800];
const LINES_A_LEVEL = 10;
const SOFT_DROP = 0.5;
const PREVIEWS = 3;
const PILOT_PACE = 9;

const points = (list: string) => list.split(" ").map((pair) => pair.split(",").map(Number) as unknown as Point);

/** For each turn, five offsets. The kicks tried are the old turn's offsets less the new one's. */
const OFFSETS = ["0,0 0,0 0,0 0,0 0,0", "0,0 1,0 1,-1 0,2 1,2", "0,0 0,0 0,0 0,0 0,0", "0,0 -1,0 -1,-1 0,2 -1,2"];
const BAR_OFFSETS = [
  "0,0 -1,0 2,0 -1,0 2,0",
  "-1,0 0,0 0,0 0,1 0,-2",
  "-1,1 1,1 -2,1 1,0 -2,0",
  "0,1 0,1 0,1 0,-1 0,2",
];

function shape(ink: Ink, cells: string, offsets = OFFSETS) {
  const turned = (from: Point[]) => from.map(([x, y]): Point => [y, -x]);
  const flat = points(cells);
  return {
    ink,
    offsets: offsets.map(points),
    turns: [flat, turned(flat), turned(turned(flat)), turned(turned(turned(flat)))],
  };
}

const SHAPES = {
  I: shape("cyan", "-1,0 0,0 1,0 2,0", BAR_OFFSETS),
  O: shape("warn", "0,0 1,0 0,1 1,1", ["0,0", "0,-1", "-1,-1", "-1,0"]),
  T: shape("magenta", "-1,0 0,0 1,0 0,1"),
  S: shape("good", "-1,0 0,0 0,1 1,1"),
  Z: shape("danger", "-1,1 0,1 0,0 1,0"),
  J: shape("info", "-1,1 -1,0 0,0 1,0"),
  L: shape("faint", "-1,0 0,0 1,0 1,1"),
};
export type Kind = keyof typeof SHAPES;
const KINDS = Object.keys(SHAPES) as Kind[];

export interface Piece {
  kind: Kind;
  x: number;
  y: number;
  turn: number;
}
type Well = (Kind | null)[][];

export interface Blocks extends Standing {
  well: Well;
  piece: Piece;
  queue: Kind[];
  lines: number;
  /** Ticks since this piece came. */
  age: number;
  /** The part of a row that it has fallen. */
  fall: number;
  /** Ticks on the ground, and how often a move has put them back since the piece reached its `lowest` row. */
  rest: number;
  resets: number;
  lowest: number;
  repeat: { key: "left" | "right"; wait: number } | null;
  /** Ticks until full rows vanish. */
  clearing: number;
  sparks: Spark[];
}

export const cellsOf = ({ kind, x, y, turn }: Piece) =>
  (SHAPES[kind].turns[turn] as Point[]).map(([dx, dy]): Point => [x + dx, y + dy]);
const rowsPerTick = (level: number) =>
  1 / (TICKS_PER_SECOND * (0.8 - 0.007 * (Math.min(level, 20) - 1)) ** (Math.min(level, 20) - 1));
const fits = (well: Well, piece: Piece) => cellsOf(piece).every(([x, y]) => well[y]?.[x] === null);
const emptyRow = () => Array<Kind | null>(COLUMNS).fill(null);
const isFull = (row: Well[number]) => !row.includes(null);
const entering = (kind: Kind) => ({
  piece: { kind, x: 4, y: ROWS - 2, turn: 0 },
  age: 0,
  fall: 0,
  rest: 0,
  resets: 0,
  lowest: ROWS,
});

function landed(well: Well, piece: Piece): Piece {
  const lower = { ...piece };
  do lower.y -= 1;
  while (fits(well, lower));
  return { ...lower, y: lower.y + 1 };
}

function start(random: Random): Blocks {
  const [first, ...queue] = shuffled(random, KINDS);
  // The rows above the top give a piece room to turn.
  const well = Array.from({ length: ROWS + 4 }, emptyRow);
  return {
    ...OPENING,
    well,
    queue,
    lines: 0,
    repeat: null,
    clearing: 0,
    sparks: [],
    ...entering(first as Kind),
  };
}

function nextPiece(state: Blocks, random: Random): void {
  if (state.queue.length <= PREVIEWS) state.queue.push(...shuffled(random, KINDS));
  Object.assign(state, entering(state.queue.shift() as Kind));
  if (!fits(state.well, state.piece)) state.over = "lost";
}

/** Takes the first of these places that is free. */
function move(state: Blocks, places: Piece[]): void {
  const place = places.find((piece) => fits(state.well, piece));
  if (!place) return;
  state.piece = place;
  if (state.rest > 0 && state.resets++ < LOCK_RESETS) state.rest = 0;
}

const shift = (state: Blocks, key: "left" | "right") =>
  move(state, [{ ...state.piece, x: state.piece.x + (key === "left" ? -1 : 1) }]);

function kicks({ kind, x, y, turn }: Piece): Piece[] {
  const next = (turn + 1) % 4;
  const { offsets } = SHAPES[kind];
  return (offsets[turn] as Point[]).map(([fromX, fromY], index) => {
    const [toX, toY] = (offsets[next] as Point[])[index] as Point;
    return { kind, x: x + fromX - toX, y: y + fromY - toY, turn: next };
  });
}

function lock(state: Blocks, random: Random): void {
  const cells = cellsOf(state.piece);
  for (const [x, y] of cells) (state.well[y] as Well[number])[x] = state.piece.kind;
  if (state.well.some(isFull)) state.clearing = CLEAR_TICKS;
  else if (cells.every(([, y]) => y >= ROWS)) state.over = "lost";
  else nextPiece(state, random);
}

function clearRows(state: Blocks, random: Random): void {
  const kept = state.well.filter((row) => !isFull(row));
  const count = state.well.length - kept.length;
  state.well.forEach((row, y) => {
    if (isFull(row)) for (const x of [0, COLUMNS]) burst(state.sparks, ...corner(x, y - 0.5), "tail", 6);
  });
  state.well = [...kept, ...Array.from({ length: count }, emptyRow)];
  state.score += (LINE_SCORES[count] ?? 0) * state.level;
  state.lines += count;
  state.level = 1 + Math.floor(state.lines / LINES_A_LEVEL);
  nextPiece(state, random);
}

/** Whether a held arrow moves the piece again. It charges during a clear too, so the next piece slides at once. */
function repeats(state: Blocks, { held, pressed }: Input): boolean {
  const sideways = (key: string) => key === "left" || key === "right";
  if (state.repeat && !held.includes(state.repeat.key)) state.repeat = null;
  const fresh = pressed.findLast(sideways) ?? (state.repeat ? undefined : held.find(sideways));
  if (fresh) state.repeat = { key: fresh, wait: REPEAT_DELAY };
  if (fresh || !state.repeat || --state.repeat.wait > 0) return false;
  state.repeat.wait = REPEAT_EVERY;
  return true;
}

function step(state: Blocks, input: Input, random: Random): void {
  state.sparks = drift(state.sparks);
  const again = repeats(state, input);
  if (state.clearing) {
    if (--state.clearing === 0) clearRows(state, random);
    return;
  }
  state.age += 1;
  if (again && state.repeat) shift(state, state.repeat.key);
  for (const key of input.pressed) {
    if (key === "left" || key === "right") shift(state, key);
    else if (key === "up") move(state, kicks(state.piece));
    else if (key === "down") state.fall = 1;
  }
  const floor = landed(state.well, state.piece).y;
  const dropped = input.pressed.includes("space");
  const soft = input.held.includes("down") || input.pressed.includes("down");
  state.fall += Math.max(rowsPerTick(state.level), soft && state.fall < 1 ? SOFT_DROP : 0);
  const rows = Math.min(state.piece.y - floor, dropped ? Infinity : Math.floor(state.fall));
  state.fall %= 1;
  state.piece.y -= rows;
  state.score += rows * (dropped ? 2 : Number(soft));
  if (state.piece.y < state.lowest) Object.assign(state, { lowest: state.piece.y, rest: 0, resets: 0 });
  if (dropped) burst(state.sparks, ...corner(state.piece.x + 0.5, floor - 1), "tail", 5, 0.9);
  if (dropped || (state.piece.y === floor && ++state.rest >= LOCK_DELAY)) lock(state, random);
}

/** How good the well would be with a piece in it: low, even, and without covered holes. */
function merit(well: Well, piece: Piece): number {
  const after = well.map((row) => [...row]);
  for (const [x, y] of cellsOf(piece)) (after[y] as Well[number])[x] = piece.kind;
  const kept = after.filter((row) => !isFull(row));
  let [cost, before] = [piece.y / 4, 0];
  for (let x = 0; x < COLUMNS; x++) {
    const height = kept.findLastIndex((row) => row[x]) + 1;
    for (let y = 0; y < height; y++) if (!kept[y]?.[x]) cost += 5;
    cost += height / 4 + (x ? Math.abs(height - before) : 0);
    before = height;
  }
  return -cost;
}

function pilot({ well, piece, age, clearing }: Blocks): Input {
  if (clearing || age % PILOT_PACE !== PILOT_PACE - 1) return NO_INPUT;
  let best = { merit: -Infinity, place: piece };
  for (let turn = 0; turn < 4; turn++) {
    for (let x = 0; x < COLUMNS; x++) {
      const above = { kind: piece.kind, x, y: ROWS, turn };
      if (!fits(well, above)) continue;
      const place = landed(well, above);
      const value = merit(well, place);
      if (value > best.merit) best = { merit: value, place };
    }
  }
  if (best.place.turn !== piece.turn) return tap("up");
  if (best.place.x !== piece.x) return tap(best.place.x < piece.x ? "left" : "right");
  return age > 3 * PILOT_PACE ? tap("space") : NO_INPUT;
}

const CELL = 8.4;
const corner = (x: number, y: number): [number, number] => [118 + x * CELL, 6 + (ROWS - 1 - y) * CELL];

function block(pen: Pen, [x, y]: Point, ink: Ink, alpha = 1, stroke?: number): void {
  const inset = stroke ? 1 : 0.5;
  const [left, top] = corner(x, y);
  if (y < ROWS)
    pen.rect(left + inset, top + inset, CELL - 2 * inset, CELL - 2 * inset, ink, { radius: 1.6, alpha, stroke });
}

function draw(state: Blocks, pen: Pen): void {
  const [left, top] = corner(0, ROWS - 1);
  for (let x = 0; x < COLUMNS; x++)
    pen.rect(left + x * CELL, top, CELL, ROWS * CELL, "raised", { alpha: x % 2 ? 0.8 : 0.4 });
  pen.rect(left - 2, top - 2, COLUMNS * CELL + 4, ROWS * CELL + 4, "line-strong", { stroke: 1, radius: 4 });
  state.well.forEach((row, y) => {
    const width = (COLUMNS * CELL * state.clearing) / CLEAR_TICKS;
    if (isFull(row)) pen.rect(160 - width / 2, corner(0, y)[1] + 0.5, width, CELL - 1, "text", { radius: 1.6 });
    else for (const [x, kind] of row.entries()) if (kind) block(pen, [x, y], SHAPES[kind].ink, 0.72);
  });
  if (!state.clearing) {
    for (const cell of cellsOf(landed(state.well, state.piece))) block(pen, cell, "tail", 0.6, 0.8);
    for (const cell of cellsOf(state.piece)) block(pen, cell, "tail", 1 - (0.4 * state.rest) / LOCK_DELAY);
  }
  pen.rect(216, 4, 50, 34, "line-strong", { stroke: 1, radius: 4 });
  state.queue.slice(0, PREVIEWS).forEach((kind, index) => {
    const x = kind === "I" || kind === "O" ? 13.65 : 14.15;
    const y = (kind === "I" ? 17.7 : 17.2) - (index && 0.6 + index * 3.3);
    for (const cell of cellsOf({ kind, x, y, turn: 0 })) block(pen, cell, SHAPES[kind].ink, index ? 0.4 : 1);
  });
  // The lines cleared, in a ring that fills towards the next level.
  pen.text(String(state.lines), 79, 29, "text", { size: 14, align: "center" });
  for (let line = 0; line < LINES_A_LEVEL; line++) {
    const angle = (2 * Math.PI * line) / LINES_A_LEVEL;
    pen.circle(
      79 + 21 * Math.sin(angle),
      28 - 21 * Math.cos(angle),
      2.4,
      line < state.lines % LINES_A_LEVEL ? "tail" : "line-strong",
    );
  }
  drawSparks(pen, state.sparks);
}

export default { start, step, pilot, draw } satisfies Game<Blocks>;
