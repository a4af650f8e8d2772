import { now } from "../state/clock.ts";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { followMode } from "../state/settings.ts";
import { Icon } from "../ui/Icon.tsx";
import { editorWords } from "../words/editor.ts";
import "./follow.css";

/** Says whether the panes follow the agent. A click ends a pause, or else turns follow mode off or on. */
export function FollowBadge({ feed }: { feed: Feed }) {
  const t = editorWords();
  const focus = focusOf(feed);
  const on = followMode.value;
  const until = on ? focus.pausedUntil.value : null;
  const toggle = () => {
    followMode.value = !focus.following.peek();
    if (followMode.peek()) focus.resume();
  };
  return (
    <button
      type="button"
      class="button follow-badge"
      data-tone={until ? "warn" : on ? "good" : "plain"}
      title={until ? t.resumeHelp : t.followHelp}
      onClick={toggle}
    >
      <Icon name={until ? "pause" : on ? "dot" : "ring"} />
      {until ? t.followPaused : on ? t.following : t.followOff}
      {until && <SecondsLeft until={until} />}
    </button>
  );
}

function SecondsLeft({ until }: { until: number }) {
  // Read for its tick only: it is the server's time, and a pause runs on the browser's.
  now.value;
  return <span aria-hidden="true">{Math.max(0, Math.ceil((until - Date.now()) / 1000))}</span>;
}
