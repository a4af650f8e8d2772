import type { Change } from "../api/types.ts";
import { after, alike, before, type Hunk, hunksOf, locate } from "./hunks.ts";

/** Neighbouring lines of a file. `start` counts from 0, and is null where the log gives no line numbers. */
export interface Piece {
  start: number | null;
  lines: string[];
}

/** The parts of a file that its changes, oldest first, make known. What a later change contradicts is dropped. */
export function rebuild(changes: readonly Change[]): Piece[] {
  let pieces: Piece[] = [];
  for (const { op, diff } of changes) {
    const hunks = hunksOf(diff);
    if (op === "create") pieces = hunks.length ? [{ start: 0, lines: hunks.flatMap(after) }] : [];
    else if (op === "delete" || !hunks.length) pieces = [];
    else for (const hunk of hunks) pieces = hunk.start === null ? bySearch(pieces, hunk) : byNumber(pieces, hunk);
  }
  return pieces.filter(({ lines }) => lines.length);
}

const moved = (piece: Piece, by: number) => (piece.start === null ? piece : { ...piece, start: piece.start + by });

function byNumber(pieces: Piece[], hunk: Hunk): Piece[] {
  const [from, old, fresh] = [hunk.start ?? 0, before(hunk), after(hunk)];
  const to = from + old.length;
  const joined = { start: from, lines: fresh };
  const [above, below]: [Piece[], Piece[]] = [[], []];
  for (const piece of pieces) {
    const { start, lines } = piece;
    if (start === null) continue;
    if (start + lines.length < from) above.push(piece);
    else if (start > to) below.push(moved(piece, fresh.length - old.length));
    else if (old.some((line, index) => !alike(line, lines[from + index - start] ?? line))) {
      return [{ start: from, lines: fresh }];
    } else {
      joined.lines = [...lines.slice(0, Math.max(0, from - start)), ...joined.lines, ...lines.slice(to - start)];
      joined.start = Math.min(joined.start, start);
    }
  }
  return [...above, joined, ...below];
}

function bySearch(pieces: Piece[], hunk: Hunk): Piece[] {
  const [old, fresh] = [before(hunk), after(hunk)];
  for (const [index, piece] of old.length ? pieces.entries() : []) {
    const lines = replaced(piece.lines, old, fresh);
    if (!lines) continue;
    const below = pieces.slice(index + 1).map((other) => moved(other, lines.length - piece.lines.length));
    return [...pieces.slice(0, index), { ...piece, lines }, ...below];
  }
  // The hunk's place is unknown, so no line number holds, and a piece that it overlaps may be out of date.
  const telling = new Set(old.map((line) => line.trim()).filter((line) => /[\p{L}\d]/u.test(line)));
  const apart = pieces.filter(({ lines }) => !lines.some((line) => telling.has(line.trim())));
  return [...apart.map(({ lines }) => ({ start: null, lines })), { start: null, lines: fresh }];
}

function replaced(lines: string[], old: string[], fresh: string[]): string[] | null {
  const at = locate(lines, old, null);
  if (at < 0) return null;
  const found = lines.slice(at, at + old.length);
  const whole = found.every((line, index) => alike(line, old[index]));
  const [text, wanted] = [found.join("\n"), old.join("\n")];
  const inside = text.includes(wanted) && (fresh.length > 0 || !whole);
  if (!inside && !whole) return null;
  const result = inside ? text.replace(wanted, () => fresh.join("\n")).split("\n") : fresh;
  return [...lines.slice(0, at), ...result, ...lines.slice(at + old.length)];
}
