import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Feed } from "../state/feed.ts";
import { words } from "../words/index.ts";
import { Icon } from "./Icon.tsx";

const AT_END_PX = 24;
const NEAR_TOP_PX = 400;

/** Keeps a pane at its end or, once someone has scrolled up, keeps the row that they are reading where it is. */
class Keeper {
  following = true;
  private anchors: { row: HTMLElement; top: number }[] = [];
  private lastTop = 0;
  private unfolding = false;
  private readonly pane: HTMLElement;
  private readonly rows: HTMLElement;

  constructor(pane: HTMLElement, rows: HTMLElement) {
    this.pane = pane;
    this.rows = rows;
  }

  private get atEnd(): boolean {
    return this.pane.scrollHeight - this.pane.scrollTop - this.pane.clientHeight < AT_END_PX;
  }

  scrolled(): void {
    // Only a move upwards is the reader's: the end may have moved on since the pane was put there.
    if (this.atEnd) this.following = true;
    else if (this.pane.scrollTop < this.lastTop) this.following = false;
    this.remember();
  }

  /** What a click unfolds opens downwards, and stays under the pointer. */
  clicked(): void {
    this.unfolding = true;
    requestAnimationFrame(() =>
      setTimeout(() => {
        this.unfolding = false;
      }),
    );
  }

  changed(): void {
    if (this.pane.scrollTop < this.lastTop && !this.atEnd) this.following = false;
    if (this.unfolding) this.following = this.atEnd;
    const anchor = this.anchors.find(({ row }) => row.isConnected);
    if (this.following) this.pane.scrollTop = this.pane.scrollHeight;
    else if (anchor && anchor.row.offsetTop !== anchor.top) this.pane.scrollTop += anchor.row.offsetTop - anchor.top;
    this.remember();
  }

  follow(): void {
    this.following = true;
    this.lastTop = 0;
    this.changed();
  }

  private remember(): void {
    this.lastTop = this.pane.scrollTop;
    const rows = this.following ? [] : ([...this.rows.children] as HTMLElement[]);
    const first = rows.findIndex((row) => row.offsetTop + row.offsetHeight > this.lastTop);
    // A few, since older events can replace the top row with the whole of its call.
    this.anchors = rows.slice(first, first + 3).map((row) => ({ row, top: row.offsetTop }));
  }
}

interface Props {
  feed: Feed;
  label: string;
  /** Load older events unasked, until the pane is full. */
  fill?: boolean;
  children: ComponentChildren;
}

export function Scroller({ feed, label, fill = false, children }: Props) {
  const pane = useRef<HTMLElement>(null);
  const rows = useRef<HTMLDivElement>(null);
  const keeper = useRef<Keeper | null>(null);
  const [following, setFollowing] = useState(true);
  const after = useMemo(
    () => (step: "scrolled" | "changed" | "follow") => {
      if (!keeper.current || !pane.current) return;
      keeper.current[step]();
      const reading = !keeper.current.following;
      setFollowing(!reading);
      feed.setReading(keeper, reading);
      const wantsOlder = fill || (reading && step === "scrolled");
      if (wantsOlder && pane.current.scrollTop < NEAR_TOP_PX) void feed.loadOlder();
    },
    [feed, fill],
  );

  useLayoutEffect(() => {
    if (!pane.current || !rows.current) return;
    keeper.current = new Keeper(pane.current, rows.current);
    const observer = new ResizeObserver(() => after("changed"));
    observer.observe(pane.current);
    observer.observe(rows.current);
    return () => {
      observer.disconnect();
      feed.setReading(keeper, false);
    };
  }, [feed, after]);
  useLayoutEffect(() => after("changed"));

  return (
    <div class="scroller">
      <section
        ref={pane}
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a pane must take focus to scroll by keyboard
        tabIndex={0}
        onScroll={() => after("scrolled")}
        onClickCapture={() => keeper.current?.clicked()}
      >
        {feed.page.value?.more && (
          <button type="button" class="button older" onClick={() => feed.loadOlder()}>
            {words().older}
          </button>
        )}
        <div class="rows" ref={rows}>
          {children}
        </div>
      </section>
      {!following && (
        <button type="button" class="button to-latest" onClick={() => after("follow")}>
          <Icon name="down" />
          {words().toLatest}
        </button>
      )}
    </div>
  );
}
