import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../api/client.ts";
import { type Entry, timeOf, toEntries } from "../state/events.ts";
import type { Feed } from "../state/feed.ts";
import { showSystem } from "../state/settings.ts";
import { useLoaded } from "../state/useLoaded.ts";
import { Icon } from "../ui/Icon.tsx";
import { Keeper } from "../ui/keeper.ts";
import { words } from "../words/index.ts";
import { moment } from "../words/phrases.ts";
import { searchWords } from "../words/search.ts";
import { drawEntry } from "./drawEntry.tsx";
import { Unfolded } from "./Fold.tsx";
import { inChat } from "./groups.ts";
import "./passage.css";

const STRIDE = 100;
const MOST_EVENTS = 600;
/** Of the pane's height, so that some of what led up to the event shows. */
const ROOM_ABOVE = 0.25;

function holds(entry: Entry, id: string): boolean {
  const parts = entry.kind === "step" ? [entry.head, entry.result, entry.later, entry.approval, entry.job] : [entry];
  return parts.some((part) => part?.id === id);
}

/** The conversation around one event, however far back. It has a window of its own, so nothing between is loaded. */
export function Passage({ feed, event, leave }: { feed: Feed; event: string; leave: () => void }) {
  const [t, s] = [words(), searchWords()];
  const seq = Number(/^e(\d{1,15})$/.exec(event)?.[1] ?? 0);
  const [{ from, to }, setSpan] = useState({ from: Math.max(0, seq - STRIDE), to: seq + STRIDE });
  const id = feed.id.value;
  const newest = feed.page.value?.events.at(-1)?.seq ?? -1;
  const { value: page, problem } = useLoaded(
    async () => (id ? await api.events(id, to - from, to) : undefined),
    [id, from, to, feed.loads.value, Math.min(newest, to)],
  );
  const goesOn = newest >= to;
  const all = toEntries(page?.events ?? []);
  const marked = all.find((entry) => holds(entry, event));
  // The result of a call at the window's edge lies beyond it, and the call would seem to have none.
  const cutOff = (entry: Entry) => goesOn && entry.kind === "step" && entry.open && !entry.result;
  const entries = all.filter((entry) => entry === marked || (inChat(entry, showSystem.value) && !cutOff(entry)));
  const { pane, rows, scrolled, arrived } = usePlace();
  const time = marked && timeOf(marked);
  return (
    <div class="scroller passage">
      <section
        ref={pane}
        aria-label={s.passage}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a pane must take focus to scroll by keyboard
        tabIndex={0}
        onScroll={scrolled}
      >
        {(problem || (page && !marked && !arrived)) && (
          <p class="callout" data-tone="warn" role="alert">
            {problem ?? s.noSuchEvent}
          </p>
        )}
        {page?.more && (
          <button
            type="button"
            class="button older"
            onClick={() => {
              const start = Math.max(0, (page.events[0]?.seq ?? from) - STRIDE);
              setSpan({ from: start, to: Math.min(to, start + MOST_EVENTS) });
            }}
          >
            {t.older}
          </button>
        )}
        <div class="rows" ref={rows}>
          {entries.map((entry) => (
            <div
              key={entry.id}
              class={entry.seq < feed.ownFrom.value ? "entry inherited" : "entry"}
              data-kind={entry.kind}
              aria-current={entry === marked ? "location" : undefined}
            >
              {entry === marked && (
                <p class="found label row">
                  <Icon name="search" />
                  {[s.foundHere, time && moment(time)].filter(Boolean).join(" · ")}
                </p>
              )}
              <Unfolded.Provider value={entry === marked}>{drawEntry(entry, feed)}</Unfolded.Provider>
            </div>
          ))}
        </div>
        {page && goesOn && (
          <button
            type="button"
            class="button older"
            onClick={() => setSpan({ from: Math.max(from, to + STRIDE - MOST_EVENTS), to: to + STRIDE })}
          >
            {s.later}
          </button>
        )}
      </section>
      <button type="button" class="button to-latest" onClick={leave}>
        <Icon name="down" />
        {t.toLatest}
      </button>
    </div>
  );
}

/** Goes to the marked row once it is drawn, and from then on keeps the reader's place. */
function usePlace() {
  const pane = useRef<HTMLElement>(null);
  const rows = useRef<HTMLDivElement>(null);
  const keeper = useRef<Keeper | null>(null);
  useLayoutEffect(() => {
    if (keeper.current) return keeper.current.changed();
    const marked = rows.current?.querySelector<HTMLElement>("[aria-current]");
    if (!pane.current || !rows.current || !marked) return;
    pane.current.scrollTop = marked.offsetTop - pane.current.clientHeight * ROOM_ABOVE;
    pane.current.focus({ preventScroll: true });
    keeper.current = new Keeper(pane.current, rows.current);
    keeper.current.pinned = true;
    keeper.current.hold();
  });
  return { pane, rows, scrolled: () => keeper.current?.scrolled(), arrived: keeper.current !== null };
}
