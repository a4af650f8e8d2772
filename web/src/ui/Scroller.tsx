import { type Signal, useSignalEffect } from "@preact/signals";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { words } from "../words/index.ts";
import { Icon } from "./Icon.tsx";
import { Keeper } from "./keeper.ts";

const NEAR_EDGE_PX = 600;
/** Rows drawn at first, and for each move towards an edge. */
const STRIDE = 12;
const ALONE = { stride: STRIDE, ahead: NEAR_EDGE_PX, mostFollowing: 100 };
/** Beside other agents' panes, little more is drawn than shows, until someone scrolls up. */
const AMONG_MANY = { stride: 2, ahead: 40, mostFollowing: 24 };
const MOST_ROWS = 300;
/** Beyond this, following would soon drop what was loaded to fill the pane. */
const MOST_EVENTS_TO_FILL = 400;

/** Whose pane this is, where a page shows those of several agents. */
export const Owner = createContext("");

interface Props<Row> {
  feed: Feed;
  label: string;
  rows: readonly Row[];
  /** One keyed element for each row. */
  draw: (row: Row) => ComponentChildren;
  /** Load older events unasked, until the pane is full. */
  fill?: boolean;
  /** While it is on, the pane stays where it is. */
  pinned?: Signal<boolean>;
  /** What comes after the last row. */
  children?: ComponentChildren;
}

/** A pane that follows its end. It draws a bounded stretch of its rows, which moves with the reader. */
export function Scroller<Row extends { seq: number }>(props: Props<Row>) {
  const { feed, label, rows, draw, fill = false, pinned, children } = props;
  const owner = useContext(Owner);
  const pane = useRef<HTMLElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const keeper = useRef<Keeper | null>(null);
  const [away, setAway] = useState(false);
  const [, redraw] = useState({});
  const { stride, ahead, mostFollowing } = owner && keeper.current?.following !== false ? AMONG_MANY : ALONE;

  /** The `seq` of the first row drawn. */
  const from = useRef<number | null>(null);
  const found = rows.findIndex(({ seq }) => seq >= (from.current ?? Number.POSITIVE_INFINITY));
  const wanted = found < 0 ? rows.length - stride : found;
  const start = Math.max(0, wanted, keeper.current?.following === false ? 0 : rows.length - mostFollowing);
  const drawnToEnd = start + MOST_ROWS >= rows.length;
  from.current = rows[start]?.seq ?? null;
  const moveTo = (place: number) => {
    from.current = rows[Math.max(0, place)]?.seq ?? null;
    redraw({});
  };
  const older = () => (start > 0 ? moveTo(start - stride) : void feed.loadOlder());

  const after = useRef((_: "scrolled" | "changed") => {});
  after.current = (step) => {
    const kept = keeper.current;
    if (!kept?.laidOut) return;
    const byHand = step === "scrolled" && kept.moved;
    kept.drawnToEnd = drawnToEnd;
    kept[step]();
    const reading = !kept.following;
    setAway(reading && !kept.atEnd);
    feed.setReading(keeper, reading);
    // Someone who is still scrolling is not taken to the end when the pause would have run out.
    if (byHand && reading && focusOf(feed).pausedUntil.peek() !== null) focusOf(feed).pause();
    const fills = fill && (feed.page.peek()?.events.length ?? 0) < MOST_EVENTS_TO_FILL;
    const canDrawMore = start > 0 && (reading || rows.length - start < mostFollowing);
    const wantsOlder = canDrawMore || (reading ? fill || byHand : start === 0 && fills);
    if (kept.above < (reading ? NEAR_EDGE_PX : ahead) && wantsOlder) older();
    else if (kept.below < NEAR_EDGE_PX && !drawnToEnd) moveTo(start + STRIDE);
  };
  const toEnd = () => {
    keeper.current?.follow();
    redraw({});
  };

  useLayoutEffect(() => {
    if (!pane.current || !list.current) return;
    keeper.current = new Keeper(pane.current, list.current);
    const observer = new ResizeObserver(() => after.current("changed"));
    observer.observe(pane.current);
    observer.observe(list.current);
    return () => {
      observer.disconnect();
      feed.setReading(keeper, false);
    };
  }, [feed]);
  useLayoutEffect(() => after.current("changed"));

  const isPinned = pinned?.value ?? false;
  useLayoutEffect(() => {
    if (!keeper.current) return;
    keeper.current.pinned = isPinned;
    if (!isPinned) return toEnd();
    keeper.current.hold();
    after.current("changed");
  }, [isPinned]);
  useSignalEffect(() => {
    if (focusOf(feed).following.value && !pinned?.peek()) toEnd();
  });

  const jump = () => {
    if (pinned) pinned.value = false;
    toEnd();
  };
  return (
    <div class="scroller">
      <section
        ref={pane}
        aria-label={owner ? `${label}, ${owner}` : label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a pane must take focus to scroll by keyboard
        tabIndex={0}
        onScroll={() => after.current("scrolled")}
        onClickCapture={({ target }) => {
          if (!(target instanceof Element && target.closest("button"))) return;
          keeper.current?.hold();
          focusOf(feed).pause();
        }}
      >
        {(start > 0 || feed.page.value?.more) && (
          <button type="button" class="button older" onClick={older}>
            {words().older}
          </button>
        )}
        <div class="rows" ref={list}>
          {rows.slice(start, start + MOST_ROWS).map(draw)}
          {drawnToEnd && children}
        </div>
      </section>
      {away && (
        <button type="button" class="button to-latest" onClick={jump}>
          <Icon name="down" />
          {words().toLatest}
        </button>
      )}
    </div>
  );
}
