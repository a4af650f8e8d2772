import { type Chess, type Color, type PieceSymbol, SQUARES, type Square } from "chess.js";

export interface Man {
  square: Square;
  type: PieceSymbol;
  color: Color;
}

export const menOn = (board: Chess): Man[] =>
  board
    .board()
    .flat()
    .filter((man) => man !== null);

/** In pawns. */
export const WORTH = { p: 1, n: 3, b: 3, r: 5, q: 9, k: 0 };
export const PROMOTIONS = ["q", "r", "b", "n"] as const;

/** Columns and rows count from a8. */
export const placeOf = (square: Square): [number, number] => [square.charCodeAt(0) - 97, 8 - Number(square[1])];
export const squareAt = (x: number, y: number) => SQUARES[8 * y + x] as Square;

/** A FEN without its counters: what must be the same for a repetition. */
export const positionOf = (fen: string) => fen.split(" ", 4).join(" ");
