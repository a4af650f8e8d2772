/** Left alone, Tail replays famous games. A person has White against it, for a game at each of its strengths. */
import { Chess, type Color, DEFAULT_POSITION, type Square } from "chess.js";
import {
  type Game,
  type Input,
  type Key,
  NO_INPUT,
  OPENING,
  type Player,
  type Random,
  type Standing,
  tap,
} from "../game.ts";
import { clamp, STEPS } from "../geometry.ts";
import { pick } from "../random.ts";
import { burst, drift, type Spark } from "../sparks.ts";
import { draw, middleOf, SLIDE_TICKS } from "./chess/draw.ts";
import { FAMOUS, type Famous } from "./chess/famous.ts";
import { type Search, STRENGTHS, searchFrom, think } from "./chess/search.ts";
import { type Man, menOn, PROMOTIONS, placeOf, positionOf, squareAt, WORTH } from "./chess/squares.ts";

/** How long a finished board stays. */
export const RESULT_TICKS = 180;
const THOUGHTS_A_TICK = 4;
const REPEAT_DELAY = 16;
const CURSOR_PACE = 6;

type Step = { from: Square; to: Square };

export interface ChessGame extends Standing {
  /** The game replayed, unless a person plays. */
  famous: Famous | null;
  fen: string;
  men: Man[];
  turn: Color;
  moves: string[];
  /** Every position so far, which a FEN alone does not tell. */
  seen: string[];
  taken: Omit<Man, "square">[];
  last: Step | null;
  /** Ticks since the last move, and since the last key. */
  since: number;
  sinceKey: number;
  result: "1–0" | "0–1" | "½–½" | null;
  cursor: Square;
  held: { from: Square; targets: Square[] } | null;
  /** While a pawn waits to be promoted, the choice under the cursor. */
  promotion: number | null;
  /** A replay's next move. */
  cue: Step | null;
  search: Search | null;
  sparks: Spark[];
}

/** What follows from a position. */
function facing(fen: string, nextMove?: string) {
  const board = new Chess(fen);
  const men = menOn(board);
  const turn = board.turn();
  const next = nextMove ? board.move(nextMove) : null;
  return {
    fen,
    men,
    turn,
    cue: next && { from: next.from, to: next.to },
    since: 0,
    held: null,
    promotion: null,
    search: null,
  };
}

export function setUp(fen: string, famous?: Famous | null) {
  return { ...facing(fen, famous?.moves[0]), moves: [], seen: [positionOf(fen)], taken: [], last: null, result: null };
}

function start(random: Random, player?: Player): ChessGame {
  const famous = player === "person" ? null : pick(random, FAMOUS);
  return {
    ...OPENING,
    famous,
    cursor: "e2",
    sinceKey: 0,
    sparks: [],
    ...setUp(DEFAULT_POSITION, famous),
  };
}

export function play(state: ChessGame, move: string | (Step & { promotion?: string })): void {
  const board = new Chess(state.fen);
  const { from, to, san, after, captured, color } = board.move(move);
  const { famous } = state;
  const scores = famous || color === "w";
  state.moves.push(san);
  state.seen.push(positionOf(after));
  Object.assign(state, facing(after, famous?.moves[state.moves.length]), { last: { from, to } });
  if (captured) {
    state.taken.push({ type: captured, color: state.turn });
    burst(state.sparks, ...middleOf(to), color === "w" ? "text" : "tail");
    if (scores) state.score += 10 * WORTH[captured] * state.level;
  }
  if (board.isCheckmate()) {
    state.result = color === "w" ? "1–0" : "0–1";
    if (scores) state.score += 1000 * state.level;
  } else if (board.isDraw() || state.seen.filter((position) => position === positionOf(after)).length >= 3) {
    state.result = "½–½";
    state.score += 300 * state.level;
  } else if (!famous && state.turn === "b") state.search = searchFrom(after, state.level);
}

/** Space picks a man up, puts him down on a square that he can reach, or else lets go of him. */
function choose(state: ChessGame): void {
  const { held, cursor, cue, promotion } = state;
  if (held?.targets.includes(cursor)) {
    const promotes = cursor[1] === "8" && state.men.some(({ square, type }) => square === held.from && type === "p");
    if (promotes && promotion === null) state.promotion = 0;
    else play(state, { from: held.from, to: cursor, promotion: PROMOTIONS[promotion ?? 0] });
    return;
  }
  const legal = new Chess(state.fen).moves({ square: cursor, verbose: true });
  const targets = legal.filter(({ from, to }) => !cue || (from === cue.from && to === cue.to)).map(({ to }) => to);
  state.held = targets.length && held?.from !== cursor ? { from: cursor, targets: [...new Set(targets)] } : null;
}

function press(state: ChessGame, key: Key): void {
  if (key === "space") {
    if (!state.search && !state.result) choose(state);
    return;
  }
  const [[x, y], [across, down]] = [placeOf(state.cursor), STEPS[key]];
  if (state.promotion === null) state.cursor = squareAt(clamp(x + across, 0, 7), clamp(y + down, 0, 7));
  else state.promotion = clamp(state.promotion + across + down, 0, PROMOTIONS.length - 1);
}

function nextBoard(state: ChessGame): void {
  if (state.result === "½–½") state.over = "drawn";
  else if (state.result === "0–1" && !state.famous) state.over = "lost";
  else if (state.famous || state.level === STRENGTHS.length) state.over = "won";
  else Object.assign(state, setUp(DEFAULT_POSITION), { level: state.level + 1 });
}

function step(state: ChessGame, { pressed, held }: Input, random: Random): void {
  state.sparks = drift(state.sparks);
  state.since += 1;
  state.sinceKey = pressed.length ? 0 : state.sinceKey + 1;
  const repeating = state.sinceKey >= REPEAT_DELAY && state.sinceKey % CURSOR_PACE === 0;
  for (const key of repeating ? held.filter((key) => key !== "space") : pressed) press(state, key);
  if (state.result && state.since >= RESULT_TICKS) nextBoard(state);
  for (let left = THOUGHTS_A_TICK; left > 0 && state.search && state.since > SLIDE_TICKS; left--) {
    const move = think(state.search, state.seen, random);
    if (move) play(state, move);
  }
}

function pilot({ famous, cue, held, cursor, since }: ChessGame): Input {
  // A long game goes briskly, to reach its mate before Tail tires of chess.
  const pace = famous && famous.moves.length > 50 ? 4 : CURSOR_PACE;
  if (!cue || since < pace * pace || since % pace) return NO_INPUT;
  const [[x, y], [toX, toY]] = [placeOf(cursor), placeOf(held ? cue.to : cue.from)];
  if (x === toX && y === toY) return tap("space");
  if (Math.abs(toX - x) > Math.abs(toY - y)) return tap(toX < x ? "left" : "right");
  return tap(toY < y ? "up" : "down");
}

export default { start, step, pilot, draw } satisfies Game<ChessGame>;
