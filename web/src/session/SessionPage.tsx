import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { ActivityBar } from "../activity/ActivityBar.tsx";
import { glitchOnFailure } from "../effects/flourishes.ts";
import { Stale } from "../fleet/Stale.tsx";
import { isOpen, toggle } from "../layout/arrangement.ts";
import { Layout } from "../layout/Layout.tsx";
import { ReplayBar } from "../replay/ReplayBar.tsx";
import { openFeed } from "../shell/commands.tsx";
import { Screen } from "../shell/screens.tsx";
import { catalog } from "../state/catalog.ts";
import { Feed } from "../state/feed.ts";
import { linkTo, routedEvent } from "../state/route.ts";
import { markWhileVisible } from "../state/seen.ts";
import { words } from "../words/index.ts";
import { shellWords } from "../words/shell.ts";
import { Header } from "./Header.tsx";

export function SessionPage({ sessionRef }: { sessionRef: string }) {
  const [round, setRound] = useState(0);
  const feed = useMemo(() => new Feed(sessionRef), [sessionRef, round]);
  // The privacy rules may have changed, and what a machine out of reach once sent cannot be masked anew.
  useLayoutEffect(() => catalog.onReload(() => feed.away.peek() && setRound(round + 1)), [feed]);
  return <Opened key={round} feed={feed} />;
}

function Opened({ feed }: { feed: Feed }) {
  const t = words();
  useLayoutEffect(() => feed.start(), [feed]);
  useLayoutEffect(() => markWhileVisible(feed), [feed]);
  useLayoutEffect(() => glitchOnFailure(feed), [feed]);
  useLayoutEffect(() => {
    openFeed.value = feed;
    return () => {
      if (openFeed.peek() === feed) openFeed.value = null;
    };
  }, [feed]);
  const event = routedEvent.value;
  useLayoutEffect(() => {
    if (event && !isOpen("chat")) toggle("chat");
  }, [event]);
  if (feed.problem.value) {
    return (
      <Screen title={t.cannotOpen}>
        <p>{feed.problem.value}</p>
        <a class="button primary" {...linkTo("/board")}>
          {t.allSessions}
        </a>
      </Screen>
    );
  }
  return (
    <main class="session" tabIndex={-1}>
      <Progress feed={feed} />
      <Stale feed={feed} />
      <Header feed={feed} />
      <ActivityBar feed={feed} />
      {(feed.page.value || !feed.away.value) && <Layout feed={feed} />}
      <ReplayBar feed={feed} />
    </main>
  );
}

/** A session loads in two steps: its facts, then its events. */
function Progress({ feed }: { feed: Feed }) {
  if (feed.page.value || feed.away.value) return null;
  return (
    <progress class="loading" aria-label={shellWords().loadingSession} max={3} value={feed.session.value ? 2 : 1} />
  );
}
