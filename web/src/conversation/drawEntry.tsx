import type { Entry } from "../state/events.ts";
import type { Feed } from "../state/feed.ts";
import { Marker } from "./Marker.tsx";
import { FoldedText, PromptRow, ReplyRow, TodoRow, UsageRow } from "./messages.tsx";
import { JobRow, StepRow } from "./StepRow.tsx";

export function drawEntry(entry: Entry, feed: Feed) {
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
    case "usage":
      return <UsageRow usage={entry} />;
    case "step":
      // Spread, so that a row is drawn again only when one of its events is a new one.
      return <StepRow feed={feed} {...entry} />;
    case "job":
      return <JobRow feed={feed} job={entry} />;
    default:
      return <Marker event={entry} />;
  }
}
