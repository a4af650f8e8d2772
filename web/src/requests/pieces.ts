/** A stretch of a text, and what has to be said of it for a reader to miss nothing. `text` is always the original. */
export type Piece = { kind: "plain" | "masked" | "unprinted" | "spaces" | "lines"; text: string };

export const MASK = "▓";
const MOST_BLANK_LINES = 2;
const WIDEST_GAP = 32;
const TAB_WIDTH = 4;
const MOST_NAMED = 6;

/** Controls, formats, unassigned and private code points, the blank braille cell, and every space but the usual one. */
const UNPRINTED = /(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/u.source;
/** A tall stack of accents can paint over the lines beside it. */
const STACKED = /\p{M}{4,1000}/u.source;
const NOTABLE = new RegExp(`(${MASK}+)|((?:${UNPRINTED}){1,1000}|${STACKED})|[ \\t\\n]{4,}`, "gu");

export function piecesOf(text: string): Piece[] {
  const pieces: Piece[] = [];
  const add = (kind: Piece["kind"], text: string) => {
    const last = pieces.at(-1);
    if (last?.kind === kind) last.text += text;
    else if (text) pieces.push({ kind, text });
  };
  let done = 0;
  for (const { 0: found, 1: masked, 2: unprinted, index } of text.matchAll(NOTABLE)) {
    add("plain", text.slice(done, index));
    done = index + found.length;
    if (masked || unprinted) add(masked ? "masked" : "unprinted", found);
    else for (const { kind, text } of blanksOf(found)) add(kind, text);
  }
  add("plain", text.slice(done));
  return pieces;
}

/** The line breaks on both sides of folded lines stay, so that what follows still starts a line. */
function blanksOf(blank: string): Piece[] {
  const [first, last] = [blank.indexOf("\n"), blank.lastIndexOf("\n")];
  if (lineCount(blank) - 2 <= MOST_BLANK_LINES) return blank.split(/(\n)/).map(gap);
  const lines: Piece = { kind: "lines", text: blank.slice(first + 1, last) };
  return [gap(blank.slice(0, first)), gap("\n"), lines, gap("\n"), gap(blank.slice(last + 1))];
}

function gap(text: string): Piece {
  const wide = text.length > WIDEST_GAP || text.replaceAll("\t", " ".repeat(TAB_WIDTH)).length > WIDEST_GAP;
  return { kind: wide ? "spaces" : "plain", text };
}

export const lineCount = (text: string) => text.split("\n").length;

/** As `U+200B ×3`, or the first few and how many there are in all. */
export function codePoints(text: string): string {
  const all = [...text];
  const named = new Set(all).size === 1 ? all.slice(0, 1) : all.slice(0, MOST_NAMED);
  const names = named.map((one) => `U+${one.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`).join(" ");
  return named.length === all.length ? names : `${names}${named.length > 1 ? "…" : ""} ×${all.length}`;
}

/** In prose, the selectors and joiners that emoji are built with hide nothing. */
export const asProse = (text: string) => text.replace(/(\p{Extended_Pictographic})\uFE0F?\u200D?/gu, "$1");

/** For Markdown, which takes a string. */
export const spelledOut = (text: string) =>
  piecesOf(asProse(text))
    .map(({ kind, text }) => (kind === "unprinted" ? `⟨${codePoints(text)}⟩` : text))
    .join("");
