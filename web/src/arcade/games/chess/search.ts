/** Tail's side of the board: best-first minimax, whose tree is plain data and grows by one position a call. */
import { Chess, type Square } from "chess.js";
import type { Random } from "../../game.ts";
import { type Man, menOn, placeOf, positionOf, WORTH } from "./squares.ts";

/** By level: how many positions have all their moves tried, the error in pawns, and whether it sees what hangs. */
export const STRENGTHS = [
  { positions: 1, error: 1.5, wary: false },
  { positions: 1, error: 0.6, wary: true },
  { positions: 6, error: 0.25, wary: true },
  { positions: 16, error: 0.12, wary: true },
  { positions: 32, error: 0.05, wary: true },
] as const;
const MATE = 1000;

interface Line {
  move: string;
  fen: string;
  /** In pawns, for the side that made the move. */
  value: number;
  ended: boolean;
  untried: string[] | null;
  replies: Line[];
}

export interface Search {
  root: Line;
  strength: (typeof STRENGTHS)[number];
  opened: number;
}

const lineOf = (move: string, fen: string, value: number, ended: boolean): Line => ({
  move,
  fen,
  value,
  ended,
  untried: null,
  replies: [],
});
const bestReply = ({ replies }: Line) => replies.reduce((a, b) => (b.value > a.value ? b : a));
export const searchFrom = (fen: string, level: number): Search => ({
  root: lineOf("", fen, 0, false),
  strength: STRENGTHS[level - 1] ?? STRENGTHS[4],
  opened: 0,
});

function placing({ square, type, color }: Man, endgame: boolean): number {
  const [x, y] = placeOf(square);
  const central = 3.5 - (Math.abs(x - 3.5) + Math.abs(y - 3.5)) / 2;
  const advance = color === "w" ? 7 - y : y;
  if (type === "p")
    return endgame ? 0.03 * advance ** 2 : 0.05 * central * Math.min(advance - 1, 2) * Number(x > 1 && x < 5);
  if (type === "k") return endgame ? 0.15 * central : -0.3 * advance + (x < 3 || x > 5 ? 0.35 : 0);
  return type === "n" || type === "b" ? 0.08 * central + (advance ? 0.15 : 0) : 0.02 * central;
}

/** What taking this man wins, once both sides have gone on taking for as long as it pays. */
function exposure(board: Chess, { square, type, color }: Man): number {
  const cost = (from: Square) => WORTH[board.get(from)?.type ?? "k"] || 100;
  const takers = (side: "w" | "b") =>
    board
      .attackers(square, side)
      .map(cost)
      .sort((a, b) => a - b);
  const gain = (prize: number, [taker, ...rest]: number[], others: number[]): number =>
    taker ? Math.max(0, prize - gain(taker, others, rest)) : 0;
  const attackers = takers(color === "w" ? "b" : "w");
  return attackers.length && gain(WORTH[type], attackers, takers(color));
}

/** For the side that has just moved. */
function judge(board: Chess, wary: boolean): number {
  const men = menOn(board);
  const endgame = men.reduce((sum, { type }) => sum + (type === "p" ? 0 : WORTH[type]), 0) <= 26;
  let [value, hanging] = [0, 0];
  for (const man of men) {
    const mine = man.color !== board.turn();
    value += (mine ? 1 : -1) * (WORTH[man.type] + placing(man, endgame));
    if (mine && wary && man.type !== "k") hanging = Math.max(hanging, exposure(board, man));
  }
  if (endgame) {
    // The side that is ahead needs its king near the other one to mate.
    const [a, b] = men.filter(({ type }) => type === "k").map(({ square }) => placeOf(square)) as [
      [number, number],
      [number, number],
    ];
    value -= 0.1 * Math.sign(value) * Math.hypot(a[0] - b[0], a[1] - b[1]);
  }
  return value - hanging;
}

/** Does one small piece of the work. Returns the chosen move when there is no more to do. */
export function think(search: Search, seen: readonly string[], random: Random): string | undefined {
  const path = [search.root];
  let line = search.root;
  while (line.untried?.length === 0) {
    line = bestReply(line);
    path.push(line);
  }
  if (!line.untried) {
    if (line.ended || search.opened++ === search.strength.positions) return bestReply(search.root).move;
    line.untried = new Chess(line.fen).moves();
    return;
  }
  const board = new Chess(line.fen);
  const { san, after } = board.move(line.untried.pop() as string);
  const mate = san.endsWith("#");
  const drawn = !mate && (board.isDraw() || seen.includes(positionOf(after)));
  const value = mate
    ? MATE - path.length
    : drawn
      ? 0
      : judge(board, search.strength.wary) + search.strength.error * (random() - 0.5);
  line.replies.push(lineOf(san, after, value, mate || drawn));
  if (line.untried.length === 0) for (const above of path.reverse()) above.value = -bestReply(above).value;
}
