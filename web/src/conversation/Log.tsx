import type { Signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { catalog } from "../state/catalog.ts";
import { type Entry, timeOf } from "../state/events.ts";
import type { Feed } from "../state/feed.ts";
import { Scroller } from "../ui/Scroller.tsx";
import { paneWords } from "../words/panes.ts";
import { moment, timeOfDay } from "../words/phrases.ts";
import { drawEntry } from "./drawEntry.tsx";
import { InheritedMarker } from "./Marker.tsx";
import { Ending } from "./messages.tsx";
import { TurnCard } from "./TurnCard.tsx";
import "./log.css";

/** Every event with its time, and a summary at the end of each turn. */
export function Log({ feed, pinned }: { feed: Feed; pinned: Signal<boolean> }) {
  const ownFrom = feed.ownFrom.value;
  const entries = feed.entries.value.filter(({ kind }) => kind !== "inherited");
  const lastInherited = entries.findLast(({ seq }) => seq < ownFrom);
  const edge = entries.findLast(({ kind }) => kind === "turn_start" || kind === "turn_end");
  const page = feed.page.value;
  const newest = page?.events.at(-1)?.seq ?? 0;
  // The server would sum up all of a replayed turn, with what has yet to be shown.
  const underWay = (edge ? edge.kind === "turn_start" : page?.more) && !feed.replaying.value;
  // A reply's usage can be written after its turn has ended.
  const version = (entry: Entry) => (entry === edge ? newest : entry.seq);
  // A card keeps its summary, which may have been masked by other privacy rules.
  const loads = catalog.loads.value;
  const draw = (entry: Entry) => (
    <div key={entry.id} class={entry.seq < ownFrom ? "entry logged inherited" : "entry logged"} data-kind={entry.kind}>
      {entry.kind !== "turn_end" && <Stamp time={timeOf(entry)} />}
      <div>
        {entry.kind === "turn_end" ? (
          <TurnCard key={loads} feed={feed} seq={entry.seq} version={version(entry)} reason={entry.reason} />
        ) : (
          drawEntry(entry, feed)
        )}
        {entry === lastInherited && <InheritedMarker />}
      </div>
    </div>
  );
  return (
    <Scroller feed={feed} label={paneWords().log} rows={entries} draw={draw} pinned={pinned} fill>
      {underWay && (
        <div class="entry logged" data-kind="turn_end" key={`from ${edge?.seq}`}>
          <TurnCard key={loads} feed={feed} seq={newest} version={newest} reason={null} />
        </div>
      )}
      <Ending feed={feed} empty={!entries.length} />
    </Scroller>
  );
}

function Stamp({ time }: { time: number }) {
  const stamp = () => <time title={moment(time)}>{timeOfDay(time)}</time>;
  return useMemo(() => (time > 0 ? stamp() : <span />), [time]);
}
