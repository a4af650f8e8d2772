const COMMAND = { lines: 2, characters: 240 };
const OUTPUT = { lines: 8, characters: 1000 };
/** Folding away less than this would save no more room than its button takes. */
const SLACK = 1.5;

/** Where a long text is cut, and how many whole lines that hides. */
export interface Cut {
  at: number;
  lines: number;
}

const isShort = (text: string, lines: string[], most: typeof OUTPUT) =>
  lines.length <= most.lines * SLACK && text.length <= most.characters * SLACK;
const breaks = (text: string) => text.split("\n").length - 1;
/** Never between the halves of a surrogate pair. */
const whole = (text: string, at: number) => (/[\udc00-\udfff]/.test(text.charAt(at)) ? at - 1 : at);

/** A long command shows up to the cut. */
export function cutCommand(text: string): Cut | null {
  const lines = text.split("\n");
  if (isShort(text, lines, COMMAND)) return null;
  const at = whole(text, Math.min(lines.slice(0, COMMAND.lines).join("\n").length, COMMAND.characters));
  return { at, lines: breaks(text.slice(at)) };
}

/** Long output shows from the cut on, since its verdict is at its end. */
export function cutOutput(text: string): Cut | null {
  const lines = text.split("\n");
  if (isShort(text, lines, OUTPUT)) return null;
  const kept = lines.slice(-OUTPUT.lines);
  while (kept.length > 1 && (!kept[0]?.trim() || kept.join("\n").length > OUTPUT.characters)) kept.shift();
  const at = whole(text, text.length - Math.min(kept.join("\n").length, OUTPUT.characters));
  return { at, lines: breaks(text.slice(0, at)) };
}

/** The last `[n/N]` in a job's output. */
export function progressOf(text: string): { done: number; total: number } | null {
  const counts = [...text.matchAll(/\[ {0,8}(\d{1,9}) ?\/ ?(\d{1,9})\]/g)];
  const all = counts.map(([, done, total]) => ({ done: Number(done), total: Number(total) }));
  return all.findLast(({ done, total }) => total > 0 && done <= total) ?? null;
}
