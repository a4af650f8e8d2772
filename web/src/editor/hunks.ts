export interface Hunk {
  /** Where it starts in the file, counted from 0, once the hunks above it are applied. Null if the log does not say. */
  start: number | null;
  lines: { sign: " " | "+" | "-"; text: string }[];
}

const HEADER = /^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@/;

export const linesOf = (text: string) => text.replace(/\r?\n$/, "").split(/\r\n?|\n/);
export const before = ({ lines }: Hunk) => lines.filter(({ sign }) => sign !== "+").map(({ text }) => text);
export const after = ({ lines }: Hunk) => lines.filter(({ sign }) => sign !== "-").map(({ text }) => text);

export function hunksOf(diff: string | null): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of linesOf(diff ?? "")) {
    const sign = line.charAt(0);
    if (line.startsWith("@@")) {
      const [, first, count] = HEADER.exec(line) ?? [];
      // An empty range is named by the line above it.
      hunks.push({ start: first ? Math.max(0, Number(first) - Number(count !== "0")) : null, lines: [] });
    } else if (sign !== "\\") {
      hunks.at(-1)?.lines.push({ sign: sign === "+" || sign === "-" ? sign : " ", text: line.slice(1) });
    }
  }
  return hunks;
}

/** Indentation is left out of comparisons, since some agents log tabs as spaces. */
export const alike = (a?: string, b?: string) => a?.trim() === b?.trim();
const flat = (lines: readonly string[]) => lines.map((line) => line.trim()).join("\n");

/** The index of the line where `wanted` starts, or -1. Without a `start`, it may begin and end inside a line. */
export function locate(lines: readonly string[], wanted: readonly string[], start: number | null): number {
  if (start !== null && wanted.every((line, index) => alike(line, lines[start + index]))) return start;
  const text = `\n${flat(lines)}\n`;
  const whole = text.indexOf(`\n${flat(wanted)}\n`);
  const at = whole >= 0 ? whole + 1 : start === null ? text.indexOf(flat(wanted), 1) : -1;
  return at < 0 ? -1 : text.slice(1, at).split("\n").length - 1;
}
