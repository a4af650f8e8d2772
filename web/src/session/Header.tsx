import { StateReason } from "../activity/StatusLine.tsx";
import type { Attention, Session } from "../api/types.ts";
import { shownState } from "../fleet/members.ts";
import { Host } from "../fleet/parts.tsx";
import { roomForPanes } from "../layout/arrangement.ts";
import { hint } from "../shell/commands.tsx";
import type { Feed } from "../state/feed.ts";
import { linkTo, sessionPath } from "../state/route.ts";
import { unlocked } from "../steering/act.ts";
import { ActionsButton, OwnedMark } from "../steering/entries.tsx";
import { Elapsed, STATE_LOOKS, StateMark } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { lazy } from "../ui/lazy.tsx";
import { Pairs, Popover } from "../ui/Popover.tsx";
import { Neighbours } from "../wall/Neighbours.tsx";
import { words } from "../words/index.ts";
import { paneWords } from "../words/panes.ts";
import { moment } from "../words/phrases.ts";
import { Facts } from "./Facts.tsx";
import { Title } from "./Title.tsx";
import "./header.css";

const RequestCard = lazy(async () => (await import("../requests/RequestCard.tsx")).RequestCard);

export function Header({ feed }: { feed: Feed }) {
  const t = words();
  const session = feed.session.value;
  const present = feed.present.value;
  return (
    <header class={session?.permission_tier === "bypass" ? "session-header bypass" : "session-header"}>
      <div class="header-row">
        {session && (
          <>
            <div class="naming">
              <div class="row">
                {!roomForPanes.value && (
                  <a class="button back" {...linkTo("/board")}>
                    <Icon name="back" />
                    <span class="unseen">{t.allSessions}</span>
                  </a>
                )}
                <Popover class="state" details={<StateReason session={session} />}>
                  <span class="chip" data-tone={STATE_LOOKS[shownState(session)].tone}>
                    <StateMark state={shownState(session)} background={session.status.doing === "background"} />
                    {t.state[shownState(session)]}
                  </span>
                </Popover>
                <Title session={session} onRenamed={() => feed.reload()} />
                <ActionsButton session={session} hint={hint("actions")} />
              </div>
              <Whereabouts session={session} />
            </div>
            <Facts feed={feed} session={session} />
          </>
        )}
      </div>
      <Neighbours feed={feed} />
      {present && <Wanted session={present} />}
    </header>
  );
}

function Whereabouts({ session }: { session: Session }) {
  const t = words();
  const { parent, project, cwd, unreadable, unknown } = session;
  const names = [
    project?.name,
    project?.worktree,
    session.source_label,
    session.model,
    session.watch_only && t.watchOnly,
  ];
  const details: [string, string | number | null][] = [
    ["ID", session.id],
    [t.model, session.model],
    [t.provider, session.provider],
    [t.agentVersion, session.agent_version],
    [t.folder, cwd],
    [paneWords().branch, project?.branch ?? null],
    [t.process, session.pid],
    [t.pane, session.pane],
  ];
  return (
    <div class="whereabouts row aside">
      {parent && (
        <a class="chip" data-tone="info" {...linkTo(sessionPath(parent))}>
          <Icon name="back" />
          {t.parent}
        </a>
      )}
      <Host of={session} />
      <OwnedMark session={session} named />
      <Popover details={<Pairs pairs={details} />}>{names.filter(Boolean).join(" · ")}</Popover>
      {project?.branch && (
        <span class="row branch">
          <Icon name="branch" />
          <span class="ellipsis">{project.branch}</span>
        </span>
      )}
      {unreadable > 0 && (
        <span class="chip" data-tone="warn">
          {t.unreadableLines(unreadable)}
        </span>
      )}
      {unknown > 0 && (
        <span class="chip" data-tone="plain">
          {t.unknownLines(unknown)}
        </span>
      )}
    </div>
  );
}

/** With control, the card's code is fetched ahead of the first request. */
function Wanted({ session }: { session: Session }) {
  const { attention, steering } = session;
  return (
    <div class={attention ? "wanted-here needs-you" : "wanted-here"} data-tone="warn">
      <div aria-live="polite">{attention && <NeedsYou attention={attention} />}</div>
      {(attention || steering?.alert || unlocked.value) && <RequestCard session={session} />}
    </div>
  );
}

/** The status line says what is wanted. This says since when, and how that is known. */
function NeedsYou({ attention }: { attention: Attention }) {
  const t = words();
  const { since, via, certainty } = attention;
  return (
    <p class="since">
      <strong class="toned">{t.state.needs_you}</strong> {t.since(moment(since))}
      <span aria-hidden="true">
        {" "}
        (<Elapsed since={since} />)
      </span>
      {` · ${t.via[via]} · ${t.certainty[certainty]}`}
    </p>
  );
}
