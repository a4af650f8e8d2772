import { type Signal, useSignal } from "@preact/signals";
import { useState } from "preact/hooks";
import { PaneBar } from "../layout/Pane.tsx";
import type { Feed } from "../state/feed.ts";
import { amended, navigate, routedEvent } from "../state/route.ts";
import { showSystem } from "../state/settings.ts";
import { ComposerSlot } from "../steering/entries.tsx";
import { Icon } from "../ui/Icon.tsx";
import { lazy } from "../ui/lazy.tsx";
import { Scroller } from "../ui/Scroller.tsx";
import { Switch } from "../ui/Switch.tsx";
import { words } from "../words/index.ts";
import { paneWords } from "../words/panes.ts";
import { drawEntry } from "./drawEntry.tsx";
import { ExportButton } from "./ExportButton.tsx";
import { type ChatRow, inChat, toChatRows } from "./groups.ts";
import { Log } from "./Log.tsx";
import { InheritedMarker } from "./Marker.tsx";
import { Ending } from "./messages.tsx";
import { WorkGroup } from "./WorkGroup.tsx";
import "./conversation.css";

const VIEWS = { chat: Talk, log: Log };
const Passage = lazy(async () => (await import("./Passage.tsx")).Passage);

export function Chat({ feed }: { feed: Feed }) {
  const p = paneWords();
  const [view, setView] = useState<keyof typeof VIEWS>("chat");
  const pinned = useSignal(false);
  const View = VIEWS[view];
  const event = feed.replaying.value ? null : routedEvent.value;
  const show = (name: typeof view) => {
    if (event) navigate(amended({ event: null }), "replaceState");
    pinned.value &&= name === view;
    setView(name);
  };
  const pin = () => {
    pinned.value = !pinned.value;
  };
  const tabs = (["chat", "log"] as const).map((name) => (
    <button
      key={name}
      type="button"
      class="label view-tab"
      aria-pressed={!event && name === view}
      onClick={() => show(name)}
    >
      {p[name]}
    </button>
  ));
  return (
    <div class="chat-view">
      <PaneBar name="chat" title={<span class="unseen">{words().conversation}</span>}>
        {tabs}
        <span class="push" />
        {view === "chat" && !event && <Switch on={showSystem} label={words().systemText} />}
        <button
          type="button"
          class="button pin"
          title={p.pin}
          aria-label={p.pin}
          aria-pressed={pinned.value}
          hidden={Boolean(event)}
          onClick={pin}
        >
          <Icon name="pin" />
        </button>
        <ExportButton feed={feed} />
      </PaneBar>
      {event ? (
        <Passage key={event} feed={feed} event={event} leave={() => show(view)} />
      ) : (
        <View feed={feed} pinned={pinned} />
      )}
      <ComposerSlot feed={feed} />
    </div>
  );
}

/** `wordsOnly` leaves the calls out, for a place too narrow for them. */
export function Talk({ feed, pinned, wordsOnly }: { feed: Feed; pinned?: Signal<boolean>; wordsOnly?: boolean }) {
  const ownFrom = feed.ownFrom.value;
  const system = showSystem.value;
  const entries = feed.entries.value.filter((entry) => inChat(entry, system) && !(wordsOnly && entry.kind === "step"));
  const rows = toChatRows(entries, ownFrom);
  const lastInherited = rows.findLast(({ seq }) => seq < ownFrom);
  const draw = (row: ChatRow) => (
    <div key={row.id} class={row.seq < ownFrom ? "entry inherited" : "entry"} data-kind={row.kind}>
      {row.kind === "group" ? (
        <WorkGroup feed={feed} work={row.work} newest={row === rows.at(-1)} />
      ) : (
        drawEntry(row, feed)
      )}
      {row === lastInherited && <InheritedMarker />}
    </div>
  );
  return (
    <Scroller feed={feed} label={paneWords().chat} rows={rows} draw={draw} pinned={pinned} fill>
      <Ending feed={feed} empty={!rows.length} />
    </Scroller>
  );
}
