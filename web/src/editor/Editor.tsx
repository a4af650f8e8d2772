import { PaneBar } from "../layout/Pane.tsx";
import type { Feed } from "../state/feed.ts";
import { editorWords } from "../words/editor.ts";

export function Editor(_: { feed: Feed }) {
  return <PaneBar name="editor" title={editorWords().editor} />;
}
