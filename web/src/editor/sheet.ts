import type { Change } from "../api/types.ts";
import { sharedEnds } from "../ui/sharedEnds.ts";
import { after, type Hunk, hunksOf, linesOf, locate } from "./hunks.ts";
import type { Piece } from "./rebuild.ts";

export interface Line {
  text: string;
  number?: number;
  /** Written across a gap. */
  caption?: string;
  /** `fresh` lines came with the latest edit, and `cut` follows where it only removed. A `gap` stands for unknown lines. */
  kind?: "added" | "removed" | "fresh" | "cut" | "gap";
}

/** New text, from a column of one line to a column of another. */
export type Stretch = { line: number; column: number; endLine: number; endColumn: number };

/** What the editor draws. */
export interface Sheet {
  path: string;
  lines: Line[];
  typed: Stretch[];
}

const numbered = ({ start, lines }: Piece): Line[] =>
  lines.map((text, index) => ({ text, number: start === null ? undefined : start + index + 1 }));

export const wholeFile = (path: string, text: string): Sheet => partsOfFile(path, [{ start: 0, lines: linesOf(text) }]);

export function partsOfFile(path: string, pieces: readonly Piece[]): Sheet {
  const gap = (piece: Piece, index: number): Line[] => (index || piece.start ? [{ text: "", kind: "gap" }] : []);
  return { path, lines: pieces.flatMap((piece, index) => [...gap(piece, index), ...numbered(piece)]), typed: [] };
}

export function diffSheet({ path, diff }: Change): Sheet {
  const lines = hunksOf(diff).flatMap(({ start, lines }, index): Line[] => {
    let count = 0;
    const rows = lines.map(({ sign, text }): Line => {
      if (sign === "-") return { text, kind: "removed" };
      count += 1;
      return { text, number: start === null ? undefined : start + count, kind: sign === "+" ? "added" : undefined };
    });
    return index ? [{ text: "", kind: "gap" }, ...rows] : rows;
  });
  return { path, lines, typed: [] };
}

/** The sheet with a change marked in it, or null if the text does not hold that change. */
export function marked(sheet: Sheet, change: Change): Sheet | null {
  const texts = sheet.lines.map(({ text }) => text);
  const numbers = sheet.lines.map(({ number }) => number);
  const indexOf = (start: number) => Math.max(0, numbers.indexOf(start + 1));
  const result: Sheet = { ...sheet, lines: sheet.lines.map((line) => ({ ...line })), typed: [] };
  for (const hunk of hunksOf(change.diff)) {
    if (!after(hunk).length) continue;
    const at = locate(texts, after(hunk), hunk.start === null ? null : indexOf(hunk.start));
    if (at < 0) return null;
    mark(result, hunk, at);
  }
  result.typed.sort((a, b) => a.line - b.line);
  return result;
}

function mark(sheet: Sheet, hunk: Hunk, first: number): void {
  let at = first;
  let [removed, added]: [string[], string[]] = [[], []];
  for (const { sign, text } of [...hunk.lines, { sign: " ", text: "" }]) {
    if (sign !== " ") {
      (sign === "+" ? added : removed).push(text);
      continue;
    }
    const lines = sheet.lines.slice(at, at + added.length);
    for (const line of lines) line.kind = "fresh";
    const below = sheet.lines[at];
    if (lines.length) sheet.typed.push(stretch(lines, at, removed.join("\n").trim(), added.join("\n").trim()));
    else if (removed.length && below) below.kind ??= "cut";
    at += added.length + 1;
    [removed, added] = [[], []];
  }
}

/** What the old and the new text share at either end was not typed. */
function stretch(lines: Line[], line: number, old: string, fresh: string): Stretch {
  const text = lines.map(({ text }) => text).join("\n");
  const offset = text.indexOf(fresh);
  const { head, tail } = sharedEnds(old, fresh);
  const place = (at: number) => text.slice(0, at).split("\n");
  const [from, to] =
    offset < 0 ? [[""], place(text.length)] : [place(offset + head), place(offset + fresh.length - tail)];
  const [column = 0, endColumn = 0] = [from.at(-1)?.length, to.at(-1)?.length];
  return { line: line + from.length - 1, column, endLine: line + to.length - 1, endColumn };
}
