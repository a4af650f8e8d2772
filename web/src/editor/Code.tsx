import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { cursor, motion } from "../state/settings.ts";
import { editorWords } from "../words/editor.ts";
import type { CodeView } from "./code/view.ts";
import type { Sheet } from "./sheet.ts";

interface Props {
  sheet: Sheet;
  /** Names the edit that is marked. When it changes, that edit is brought into view, unless `still`. */
  edit?: number;
  /** The edit has just happened, so it is typed in. */
  live?: boolean;
  still?: boolean;
}

/** A sheet in CodeMirror, which loads when first needed. Its styles live in a shadow root, as the page's policy asks. */
export function Code({ sheet, edit, live = false, still = false }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<CodeView | "failed" | null>(null);
  const label = editorWords().code(sheet.path);
  useEffect(() => {
    let made: CodeView | undefined;
    import("./code/view.ts").then(
      ({ CodeView }) => {
        if (!host.current) return;
        made = new CodeView(host.current.attachShadow({ mode: "open" }));
        setView(made);
      },
      () => setView("failed"),
    );
    return () => made?.destroy();
  }, []);
  useLayoutEffect(() => {
    if (view !== "failed") view?.show(sheet, { label, edit, still, type: live && motion.peek(), caret: cursor.peek() });
  }, [view, sheet, label]);
  if (view === "failed") return <pre class="code plain">{sheet.lines.map(({ text }) => text).join("\n")}</pre>;
  return <div class="code" ref={host} />;
}
