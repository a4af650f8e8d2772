import { h } from "preact";
import { useMemo } from "preact/hooks";
import { dropStart, NAMED_COLOURS, type Run, toRuns } from "./ansi.ts";

/** The theme has its own named colours. It sets the lightness of the rest, so that any of them can be read. */
function drawRun({ content, fg, bg, decorations }: Run) {
  const colour = bg ?? fg;
  if (!colour && !decorations.length) return content;
  const classes = [...decorations, ...(colour ? ["colour"] : [])].map((name) => `ansi-${name}`);
  const named = NAMED_COLOURS.indexOf(colour);
  const style = named >= 0 ? { color: `var(--ansi-${named})` } : colour ? { "--ansi": `rgb(${colour})` } : {};
  return h("span", { class: classes.join(" "), style }, content);
}

/** A program's output in its colours, less the first `skip` characters. */
export function Terminal({ text, skip = 0 }: { text: string; skip?: number }) {
  const spans = useMemo(() => dropStart(toRuns(text), skip).map(drawRun), [text, skip]);
  return <pre class="terminal">{spans}</pre>;
}
