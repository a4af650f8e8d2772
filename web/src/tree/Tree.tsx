import { PaneBar } from "../layout/Pane.tsx";
import type { Feed } from "../state/feed.ts";
import { editorWords } from "../words/editor.ts";

export function Tree(_: { feed: Feed }) {
  return <PaneBar name="tree" title={editorWords().tree} />;
}
