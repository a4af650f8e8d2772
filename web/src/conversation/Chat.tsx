import type { Entry } from "../state/events.ts";
import type { Feed } from "../state/feed.ts";
import { showSystem } from "../state/settings.ts";
import { Scroller } from "../ui/Scroller.tsx";
import { words } from "../words/index.ts";
import { InheritedMarker, Marker } from "./Marker.tsx";
import { FoldedText, PromptRow, QueuedPrompt, ReplyRow, TodoRow } from "./messages.tsx";
import { JobRow, StepRow } from "./StepRow.tsx";
import "./conversation.css";

function isShown(entry: Entry, system: boolean): boolean {
  switch (entry.kind) {
    case "turn_start":
    case "usage":
    case "inherited":
      return false;
    case "turn_end":
      return entry.reason !== "completed";
    case "notice":
      return system;
    case "prompt":
      return system || entry.author !== "system";
    case "step":
      // The list that it wrote has a row of its own.
      return system || entry.head.action !== "todo" || entry.result?.outcome !== "ok";
    default:
      return true;
  }
}

function draw(entry: Entry, feed: Feed) {
  switch (entry.kind) {
    case "prompt":
      return <PromptRow feed={feed} prompt={entry} />;
    case "reply":
      return <ReplyRow feed={feed} reply={entry} />;
    case "thinking":
    case "notice":
      return <FoldedText feed={feed} event={entry} />;
    case "todo":
      return <TodoRow todos={entry} />;
    case "step":
      // Spread, so that a row is drawn again only when one of its events is a new one.
      return <StepRow feed={feed} {...entry} />;
    case "job":
      return <JobRow feed={feed} job={entry} />;
    default:
      return <Marker event={entry} />;
  }
}

export function Chat({ feed }: { feed: Feed }) {
  const t = words();
  const entries = feed.entries.value.filter((entry) => isShown(entry, showSystem.value));
  const queued = feed.session.value?.queued ?? [];
  const ownFrom = feed.ownFrom.value;
  const lastInherited = entries.findLastIndex(({ seq }) => seq < ownFrom);
  return (
    <Scroller feed={feed} label={t.conversation} fill>
      {entries.map((entry, place) => (
        <div key={entry.id} class={entry.seq < ownFrom ? "entry inherited" : "entry"} data-kind={entry.kind}>
          {draw(entry, feed)}
          {place === lastInherited && <InheritedMarker />}
        </div>
      ))}
      {queued.map((text, place) => (
        <div key={place} class="entry" data-kind="prompt">
          <QueuedPrompt text={text} />
        </div>
      ))}
      {!entries.length && <p class="nothing">{feed.page.value ? t.nothingSaid : t.loading}</p>}
    </Scroller>
  );
}
