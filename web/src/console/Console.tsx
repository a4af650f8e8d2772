import { useEffect } from "preact/hooks";
import type { Reply, Thinking } from "../api/types.ts";
import { drawEntry } from "../conversation/drawEntry.tsx";
import { Marker } from "../conversation/Marker.tsx";
import { PaneBar } from "../layout/Pane.tsx";
import type { Entry } from "../state/events.ts";
import type { Feed } from "../state/feed.ts";
import { consoleOnStage } from "../state/settings.ts";
import { Icon } from "../ui/Icon.tsx";
import { Scroller } from "../ui/Scroller.tsx";
import { Switch } from "../ui/Switch.tsx";
import { useBriefly } from "../ui/useBriefly.ts";
import { words } from "../words/index.ts";
import { paneWords } from "../words/panes.ts";
import { JobBlock, RepeatsBlock } from "./blocks.tsx";
import { RunningJobs } from "./RunningJobs.tsx";
import { belongsInConsole, type ConsoleRow, commandFailed, toConsoleRows } from "./rows.ts";
import "./console.css";

const FAILURE_NOTICE_MS = 3000;

/** Whether the console has anything to show. */
export function hasCommands(feed: Feed): boolean {
  return Boolean(feed.session.value?.jobs.length) || feed.entries.value.some(belongsInConsole);
}

const isSaid = (entry: Entry) => entry.kind === "reply" || entry.kind === "thinking";

export function Console({ feed, withReplies = false }: { feed: Feed; withReplies?: boolean }) {
  const t = words();
  const ownFrom = feed.ownFrom.value;
  const commands = toConsoleRows(feed.entries.value, ownFrom);
  const rows = withReplies
    ? [...commands, ...feed.entries.value.filter(isSaid)].sort((a, b) => a.seq - b.seq)
    : commands;
  const page = feed.page.value;
  const draw = (row: ConsoleRow | Reply | Thinking) => (
    <div key={row.id} class={row.seq < ownFrom ? "inherited" : undefined}>
      {row.kind === "repeats" && <RepeatsBlock feed={feed} runs={row.runs} />}
      {row.kind === "job" && <JobBlock feed={feed} job={row} />}
      {row.kind === "permission" && <Marker event={row} />}
      {(row.kind === "reply" || row.kind === "thinking") && <div class="entry">{drawEntry(row, feed)}</div>}
    </div>
  );
  return (
    <div class="console-view">
      <PaneBar name="console" title={t.console}>
        <FailureNotice feed={feed} />
        <span class="push stage-switch" title={paneWords().onStageHelp}>
          <Switch on={consoleOnStage} label={paneWords().onStage} />
        </span>
      </PaneBar>
      <Scroller feed={feed} label={t.console} rows={rows} draw={draw}>
        {page && !rows.length && <p class="nothing">{page.more ? t.noRecentCommands : t.noCommands}</p>}
      </Scroller>
      <RunningJobs feed={feed} />
    </div>
  );
}

/** Only a failure that happens now is announced, not one that a page finds when it opens. */
function FailureNotice({ feed }: { feed: Feed }) {
  const [failed, announce] = useBriefly(FAILURE_NOTICE_MS);
  useEffect(() => feed.onEvent((event) => commandFailed(event) && announce()), [feed, announce]);
  return (
    <span role="status" class="failure-notice row">
      {failed && (
        <span class="chip filled" data-tone="danger">
          <Icon name="cross" />
          {paneWords().commandFailed}
        </span>
      )}
    </span>
  );
}
