import Anser, { type AnserJsonEntry } from "anser";

const NOT_FOR_A_PAGE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the terminal codes to drop
  /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[()][0-9A-B]|\x1b[=>78M]|[\x00-\x08\x0b\x0c\x0e-\x1a]/g;

/** A progress bar draws its line again and again: what stays is the last drawing. */
const lastDrawing = (line: string) => line.split("\r").findLast(Boolean) ?? "";

export type Run = Pick<AnserJsonEntry, "content" | "fg" | "bg" | "decorations">;

/** What a terminal would show, as stretches of text in one style. */
export function toRuns(text: string): Run[] {
  const shown = text.replace(NOT_FOR_A_PAGE, "").split("\n").map(lastDrawing).join("\n").trimEnd();
  return Anser.ansiToJson(shown, { remove_empty: true });
}

export const plainText = (runs: Run[]) => runs.map(({ content }) => content).join("");

/** The runs without their first `length` characters. A colour set in the part left out still holds. */
export function dropStart(runs: Run[], length: number): Run[] {
  let left = length;
  return runs.flatMap((run) => {
    const content = run.content.slice(Math.max(0, left));
    left -= run.content.length;
    return content ? { ...run, content } : [];
  });
}

/** The sixteen named colours as the parser gives them, in the order of their numbers. */
export const NAMED_COLOURS = Array.from({ length: 16 }, (_, n) => toRuns(`\x1b[${n < 8 ? 30 + n : 82 + n}mx`)[0]?.fg);
