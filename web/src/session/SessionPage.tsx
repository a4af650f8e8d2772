import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Console } from "../console/Console.tsx";
import { Chat } from "../conversation/Chat.tsx";
import "../layout/pane.css";
import { Screen } from "../shell/screens.tsx";
import { Feed } from "../state/feed.ts";
import { linkTo } from "../state/route.ts";
import { roomForConsole, showSystem } from "../state/settings.ts";
import { Switch } from "../ui/Switch.tsx";
import { words } from "../words/index.ts";
import { Header } from "./Header.tsx";
import "./session.css";

const PANES = { conversation: Chat, console: Console };
const PANE_NAMES = ["conversation", "console"] as const;

export function SessionPage({ sessionRef }: { sessionRef: string }) {
  const t = words();
  const feed = useMemo(() => new Feed(sessionRef), [sessionRef]);
  useLayoutEffect(() => feed.start(), [feed]);
  if (feed.problem.value) {
    return (
      <Screen title={t.cannotOpen}>
        <p>{feed.problem.value}</p>
        <a class="button primary" {...linkTo("/")}>
          {t.allSessions}
        </a>
      </Screen>
    );
  }
  return (
    <main class="session" tabIndex={-1}>
      <Header feed={feed} />
      <Panes feed={feed} />
    </main>
  );
}

/** Side by side where there is room, and as tabs where there is not. */
function Panes({ feed }: { feed: Feed }) {
  const t = words();
  const [chosen, choose] = useState<keyof typeof PANES>("conversation");
  const tabs = PANE_NAMES.map((name) => (
    <button key={name} type="button" class="label" aria-pressed={name === chosen} onClick={() => choose(name)}>
      {t[name]}
    </button>
  ));
  return (
    <div class="panes">
      {(roomForConsole.value ? PANE_NAMES : [chosen]).map((name, place) => {
        const Pane = PANES[name];
        return (
          <div class={`pane ${name}`} key={place}>
            <div class="pane-bar row">
              {roomForConsole.value ? <h2 class="label">{t[name]}</h2> : tabs}
              <span class="push" />
              {name === "conversation" && <Switch on={showSystem} label={t.systemText} />}
            </div>
            <Pane feed={feed} />
          </div>
        );
      })}
    </div>
  );
}
