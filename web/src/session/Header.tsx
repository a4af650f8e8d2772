import type { Attention, Session } from "../api/types.ts";
import type { Feed } from "../state/feed.ts";
import { linkTo, sessionPath } from "../state/route.ts";
import { roomForPicker } from "../state/settings.ts";
import { Elapsed, STATE_LOOKS } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { words } from "../words/index.ts";
import { moment } from "../words/phrases.ts";
import { Facts } from "./Facts.tsx";
import { StatusLine } from "./StatusLine.tsx";
import { Title } from "./Title.tsx";

export function Header({ feed }: { feed: Feed }) {
  const t = words();
  const session = feed.session.value;
  if (!session) return <header class="session-header waiting" />;
  return (
    <header class="session-header">
      <div class="naming">
        <div class="row">
          {!roomForPicker.value && (
            <a class="button back" {...linkTo("/")}>
              <Icon name="back" />
              <span class="unseen">{t.allSessions}</span>
            </a>
          )}
          <Title session={session} onRenamed={() => feed.reload()} />
        </div>
        <Whereabouts session={session} />
      </div>
      <Facts session={session} />
      <div class="standing" data-tone={STATE_LOOKS[session.state].tone}>
        <StatusLine session={session} />
        <div aria-live="polite">{session.attention && <NeedsYou attention={session.attention} />}</div>
      </div>
    </header>
  );
}

function Whereabouts({ session }: { session: Session }) {
  const t = words();
  const { parent, project, cwd, unreadable, unknown } = session;
  return (
    <div class="whereabouts row aside">
      {parent && (
        <a class="chip" data-tone="info" {...linkTo(sessionPath(parent))}>
          <Icon name="back" />
          {t.parent}
        </a>
      )}
      <span class="ellipsis" title={cwd ?? undefined}>
        {[project?.name, project?.worktree, session.source_label, session.watch_only && words().watchOnly]
          .filter(Boolean)
          .join(" · ")}
      </span>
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

/** The status line above it says what is wanted. This says since when, how that is known, and the details. */
function NeedsYou({ attention }: { attention: Attention }) {
  const t = words();
  const { tool, since, via, certainty, detail } = attention;
  return (
    <div class="needs-you">
      {detail && <pre>{detail}</pre>}
      <p>
        <strong class="toned">{t.state.needs_you}</strong> {t.since(moment(since))}
        <span aria-hidden="true">
          {" "}
          (<Elapsed since={since} />)
        </span>
        {[tool, t.via[via], t.certainty[certainty]].map((part) => part && ` · ${part}`)}
      </p>
    </div>
  );
}
