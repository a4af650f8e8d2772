import { isLive } from "../state/catalog.ts";
import type { Feed } from "../state/feed.ts";
import { Icon } from "../ui/Icon.tsx";
import { editorWords } from "../words/editor.ts";
import { words } from "../words/index.ts";
import { playerOf } from "./player.ts";
import "./replay.css";

/** Offered once a session has stopped working. */
export function ReplayButton({ feed }: { feed: Feed }) {
  const t = editorWords();
  const player = playerOf(feed);
  const session = feed.present.value;
  const replaying = feed.replaying.value;
  if (!session || session.empty || (isLive(session) && !replaying)) return null;
  const toggle = () => (replaying || player.loading.peek() ? player.stop() : void player.start());
  return (
    <button type="button" class="button replay-button" aria-pressed={replaying} title={t.replayHelp} onClick={toggle}>
      <Icon name="replay" />
      <span>{player.loading.value ? words().loading : t.replay}</span>
    </button>
  );
}
