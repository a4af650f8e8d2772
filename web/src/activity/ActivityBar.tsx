import { useEffect, useRef } from "preact/hooks";
import type { Activity, Reason, Session } from "../api/types.ts";
import { isUnreachable } from "../fleet/members.ts";
import { isLive } from "../state/catalog.ts";
import type { Feed } from "../state/feed.ts";
import { STATE_LOOKS } from "../ui/badges.tsx";
import { Icon, type IconName } from "../ui/Icon.tsx";
import { useBriefly } from "../ui/useBriefly.ts";
import { words } from "../words/index.ts";
import { paneWords } from "../words/panes.ts";
import { Meters } from "./Meters.tsx";
import { StatusLine } from "./StatusLine.tsx";
import "./activity.css";

const TICK_MS = 2500;
const COMPLETIONS: Reason[] = ["process_alive", "background_job", "just_ended", "turn_ended"];
const ICONS: Record<Activity, IconName> = {
  running: "command",
  editing: "edit",
  thinking: "thinking",
  replying: "plan",
  idle: "pause",
  done: "ring",
};

export function ActivityBar({ feed }: { feed: Feed }) {
  const session = feed.session.value;
  return (
    <div class="activity-bar" data-tone={session ? STATE_LOOKS[session.state].tone : "plain"}>
      <div class="row">
        {session && !isUnreachable(session) && <ActivityLabel session={session} />}
        {session && <StatusLine feed={feed} session={session} />}
        {!session?.host && <Meters />}
      </div>
    </div>
  );
}

/** A tick shows for a moment when a turn is seen to end well. */
function ActivityLabel({ session: { activity, state, reason } }: { session: Session }) {
  const [ticked, tick] = useBriefly(TICK_MS);
  const completed = COMPLETIONS.includes(reason);
  const wasBusy = useRef(false);
  useEffect(() => {
    if (completed && wasBusy.current) tick();
    wasBusy.current = isLive({ state });
  }, [state, completed, tick]);
  const shows = ticked && completed;
  return (
    <span class={shows ? "activity label row ticked" : "activity label row"} data-tone={shows ? "good" : undefined}>
      <Icon name={shows ? "check" : ICONS[activity]} />
      {shows ? paneWords().completed : words().activity[activity]}
    </span>
  );
}
