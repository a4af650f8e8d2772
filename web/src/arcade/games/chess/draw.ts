import type { Color, PieceSymbol, Square } from "chess.js";
import type { Ink, Pen } from "../../game.ts";
import { drawSparks } from "../../sparks.ts";
import type { ChessGame } from "../chess.ts";
import { PROMOTIONS, placeOf } from "./squares.ts";

export const SLIDE_TICKS = 14;
const SIDE = 21;
const [LEFT, TOP, PANEL] = [16, 3, 195];
const MOVES_SHOWN = 6;

const FOOT = "H5.5V8H-5.5V5.5";
const PIECES: Record<PieceSymbol, string> = {
  p: "M-1.5-.6A3 3 0 1 1 1.5-.6Q1.6 3.5 4.5 5.8V8H-4.5V5.8Q-1.6 3.5-1.5-.6Z",
  r: `M-5-7H-2.6V-5H-1.2V-7H1.2V-5H2.6V-7H5V-3L3.2-1.8 3.8 5.5${FOOT}H-3.8L-3.2-1.8-5-3Z`,
  n: `M-1.2-8.2 .6-6.2Q6.4-4.5 4.8 5.5${FOOT}H-3.8Q-3.6 2.4-.4-.8L-4.6 1-6.6-1.2-2.4-5.6Z`,
  b: `M0-8.4 2.2-5.8-.2-2.6 .6-2 3-4.8Q5.6-.6 2 1.8L3 5.5${FOOT}H-3L-2 1.8Q-6.6-1.6 0-8.4Z`,
  q: `M0-8.4 1.7-2 4.2-7 4.2-1.2 7.6-4.6 4 5.5${FOOT}H-4L-7.6-4.6-4.2-1.2-4.2-7-1.7-2Z`,
  k: `M-.9-9H.9V-7.4H2.6V-5.6H.9V-3.2C7-6.4 8.4 0 3.6 5.5${FOOT}H-3.6C-8.4 0-7-6.4-.9-3.2V-5.6H-2.6V-7.4H-.9Z`,
};

export function middleOf(square: Square): [number, number] {
  const [x, y] = placeOf(square);
  return [LEFT + (x + 0.5) * SIDE, TOP + (y + 0.5) * SIDE];
}

/** White is solid and Black is outlined, which tells them apart whatever Tail's colour. */
function drawPiece(pen: Pen, type: PieceSymbol, color: Color, x: number, y: number, scale = 1): void {
  if (color === "b") pen.path(PIECES[type], x, y, "sunken", { scale });
  pen.path(PIECES[type], x, y, color === "w" ? "tail" : "faint", { scale, alpha: color === "w" ? 1 : 0.55 });
  pen.path(PIECES[type], x, y, color === "w" ? "tail" : "text", { scale, stroke: 0.9 });
}

function mark(pen: Pen, square: Square, ink: Ink, alpha: number): void {
  const [x, y] = middleOf(square);
  pen.rect(x - SIDE / 2, y - SIDE / 2, SIDE, SIDE, ink, { alpha });
}

function drawBoard(pen: Pen, state: ChessGame): void {
  const { last, held } = state;
  pen.rect(LEFT, TOP, 8 * SIDE, 8 * SIDE, "line-strong", { alpha: 0.6 });
  for (let y = 0; y < 8; y++) {
    for (let x = (y + 1) % 2; x < 8; x += 2) pen.rect(LEFT + x * SIDE, TOP + y * SIDE, SIDE, SIDE, "shade");
    pen.text(String(8 - y), LEFT - 6, TOP + (y + 0.5) * SIDE, "faint", { size: 7, align: "center" });
    pen.text("abcdefgh".charAt(y), LEFT + (y + 0.5) * SIDE, TOP + 8 * SIDE + 4.5, "faint", {
      size: 7,
      align: "center",
    });
  }
  pen.rect(LEFT, TOP, 8 * SIDE, 8 * SIDE, "line-strong", { stroke: 1 });
  if (last) for (const square of [last.from, last.to]) mark(pen, square, "warn", 0.2);
  if (held) mark(pen, held.from, "tail", 0.25);
  for (const { square, type, color } of state.men) {
    if (type === "k" && color === state.turn && /[+#]/.test(state.moves.at(-1) ?? "")) mark(pen, square, "danger", 0.5);
    if (square !== last?.to) drawPiece(pen, type, color, ...middleOf(square));
  }
  const moved = state.men.find(({ square }) => square === last?.to);
  if (last && moved) {
    const behind = Math.max(0, 1 - state.since / SLIDE_TICKS) ** 2;
    const [[fromX, fromY], [x, y]] = [middleOf(last.from), middleOf(last.to)];
    drawPiece(pen, moved.type, moved.color, x + (fromX - x) * behind, y + (fromY - y) * behind);
  }
  for (const target of held?.targets ?? []) {
    const taken = state.men.some(({ square }) => square === target);
    pen.circle(...middleOf(target), taken ? 9.5 : 2.4, "tail", { alpha: 0.8, stroke: taken ? 1.2 : undefined });
  }
}

function drawCursor(pen: Pen, { cursor, promotion, result }: ChessGame): void {
  if (result) return;
  let [x, y] = middleOf(cursor);
  if (promotion !== null) {
    pen.rect(LEFT, TOP, 8 * SIDE, 8 * SIDE, "sunken", { alpha: 0.65 });
    pen.rect(x - SIDE / 2, TOP, SIDE, 4 * SIDE, "raised", { radius: 3 });
    pen.rect(x - SIDE / 2, TOP, SIDE, 4 * SIDE, "tail", { radius: 3, stroke: 0.8 });
    for (const [index, type] of PROMOTIONS.entries()) drawPiece(pen, type, "w", x, y + index * SIDE);
    y += promotion * SIDE;
  }
  pen.rect(x - SIDE / 2, y - SIDE / 2, SIDE, SIDE, "text", { stroke: 1.4, radius: 3 });
}

function drawSide(pen: Pen, state: ChessGame, color: Color, name: string, y: number, trophiesY: number): void {
  drawPiece(pen, "k", color, PANEL + 4, y, 0.55);
  pen.text(name, PANEL + 12, y + 0.5, state.turn === color ? "text" : "faint", { size: 9 });
  const trophies = state.taken.filter((man) => man.color !== color);
  for (const [index, man] of trophies.entries())
    drawPiece(pen, man.type, man.color, PANEL + 4 + index * 7.8, trophiesY, 0.48);
}

export function draw(state: ChessGame, pen: Pen): void {
  drawBoard(pen, state);
  drawCursor(pen, state);
  const { famous } = state;
  const dots = state.search ? ` ${".".repeat(Math.floor(state.since / 15) % 4)}` : "";
  drawSide(pen, state, "b", famous?.black ?? `Tail${dots}`, 11, 25);
  drawSide(pen, state, "w", famous?.white ?? "", 163, 149);
  pen.rect(PANEL, 35, 118, 104, "raised", { radius: 4 });
  const first = 2 * Math.max(0, Math.ceil(state.moves.length / 2) - MOVES_SHOWN);
  state.moves.slice(first).forEach((move, index) => {
    const y = 46 + 13 * Math.floor(index / 2);
    if (index % 2 === 0) pen.text(`${(first + index) / 2 + 1}.`, PANEL + 25, y, "faint", { size: 9, align: "right" });
    pen.text(move, PANEL + (index % 2 ? 73 : 29), y, first + index === state.moves.length - 1 ? "tail" : "text", {
      size: 9,
    });
  });
  if (famous) pen.text(String(famous.year), PANEL + 7, 129, "faint", { size: 9 });
  if (state.result) pen.text(state.result, PANEL + 111, 129, "warn", { size: 11, align: "right" });
  drawSparks(pen, state.sparks);
}
