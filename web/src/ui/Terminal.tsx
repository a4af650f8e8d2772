import Anser from "anser";
import { h } from "preact";
import { useMemo } from "preact/hooks";

const NOT_FOR_A_PAGE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the terminal codes to drop
  /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[()][0-9A-B]|\x1b[=>78M]|[\x00-\x08\x0b\x0c\x0e-\x1a]/g;

/** A progress bar draws its line again and again: what stays is the last drawing. */
const lastDrawing = (line: string) => line.split("\r").findLast(Boolean) ?? "";

/** A program's output, in its colours. The theme sets their lightness, so that any of them can be read. */
export function Terminal({ text }: { text: string }) {
  const spans = useMemo(() => {
    const shown = text.replace(NOT_FOR_A_PAGE, "").split("\n").map(lastDrawing).join("\n").trimEnd();
    return Anser.ansiToJson(shown, { remove_empty: true }).map(({ content, fg, bg, decorations }) => {
      const colour = bg ?? fg;
      if (!colour && !decorations.length) return content;
      const classes = [...decorations, ...(colour ? ["colour"] : [])].map((name) => `ansi-${name}`);
      return h("span", { class: classes.join(" "), style: colour ? { "--ansi": `rgb(${colour})` } : {} }, content);
    });
  }, [text]);
  return <pre class="terminal">{spans}</pre>;
}
