import { batch, signal } from "@preact/signals";
import { api, messageOf } from "../api/client.ts";
import type { Event, Session } from "../api/types.ts";
import { FARTHEST_BACK } from "../state/events.ts";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { perFeed } from "../state/perFeed.ts";
import { replaySpeed } from "../state/settings.ts";
import { jobAt, Tally } from "./tally.ts";

const LARGEST_PAGE = 10_000;
const TICK_MS = 50;
/** A longer silence is played as this many seconds. */
const LONGEST_GAP = 6;
/** Events in the same instant still come one after another. */
const SHORTEST_GAP = 0.05;
const SHOWN = 200;

/** Plays a session's events into its feed. */
export class Player {
  readonly events = signal<readonly Event[]>([]);
  /** How many events have been played. */
  readonly position = signal(0);
  /** The session has older events than those played. */
  readonly partial = signal(false);
  readonly playing = signal(false);
  readonly loading = signal(false);
  readonly problem = signal<string | null>(null);

  private readonly feed: Feed;
  private tally: Tally | undefined;
  private firstShown = 0;
  /** Seconds of play since the last event. */
  private waited = 0;
  private timer: ReturnType<typeof setInterval> | undefined;
  private starts = 0;

  constructor(feed: Feed) {
    this.feed = feed;
  }

  async start({ position = 1, playing = true } = {}): Promise<void> {
    const id = this.feed.id.peek();
    if (!id) return;
    const start = ++this.starts;
    this.loading.value = true;
    this.problem.value = null;
    try {
      let page = await api.events(id, LARGEST_PAGE);
      while (page.more && page.events.length < FARTHEST_BACK && start === this.starts) {
        const older = await api.events(id, LARGEST_PAGE, page.events[0]?.seq);
        page = { events: [...older.events, ...page.events], more: older.more };
      }
      if (start !== this.starts) return;
      this.events.value = page.events;
      this.partial.value = page.more;
      this.seek(Math.min(position, page.events.length));
      if (playing) this.play();
    } catch (error) {
      this.problem.value = messageOf(error);
    } finally {
      if (start === this.starts) this.loading.value = false;
    }
  }

  /** Fetches the events again, and goes on from the same place. */
  reload(): void {
    if (this.feed.replaying.peek()) {
      const place = { position: this.position.peek(), playing: this.playing.peek() };
      this.stop();
      void this.start(place);
    } else if (this.loading.peek()) void this.start();
  }

  stop(): void {
    this.starts += 1;
    this.loading.value = false;
    this.pause();
    this.tally = undefined;
    if (!this.feed.replaying.peek()) return;
    batch(() => {
      this.events.value = [];
      this.feed.moment.value = null;
      focusOf(this.feed).resume();
    });
  }

  play(): void {
    this.pause();
    if (this.position.peek() >= this.events.peek().length) this.seek(1);
    this.playing.value = true;
    this.timer = setInterval(() => !document.hidden && this.tick((TICK_MS / 1000) * replaySpeed.peek()), TICK_MS);
  }

  pause(): void {
    clearInterval(this.timer);
    this.playing.value = false;
  }

  seek(position: number): void {
    this.waited = 0;
    this.firstShown = Math.max(0, position - SHOWN);
    batch(() => {
      this.show(position);
      focusOf(this.feed).resume();
    });
  }

  private tick(seconds: number): void {
    const events = this.events.peek();
    const from = this.position.peek();
    const gap = (to: number) => (events[to]?.time ?? 0) - (events[to - 1]?.time ?? 0);
    const played = (to: number) => Math.min(LONGEST_GAP, Math.max(SHORTEST_GAP, gap(to)));
    let to = from;
    for (this.waited += seconds; to < events.length && this.waited >= played(to); to += 1) this.waited -= played(to);
    if (to > from) {
      if (!this.feed.beingRead && to - this.firstShown > 3 * SHOWN) this.firstShown = to - 2 * SHOWN;
      this.show(to);
      for (const event of events.slice(from, to)) this.feed.tell(event);
    }
    const moment = this.feed.moment.peek();
    const time = (events[to - 1]?.time ?? 0) + (Math.max(0, gap(to)) * this.waited) / played(to);
    if (to === events.length) this.pause();
    else if (moment && time - moment.time >= 1) this.feed.moment.value = { ...moment, time };
  }

  private show(position: number): void {
    const events = this.events.peek();
    const final = this.feed.present.peek();
    if (!final) return;
    if (!this.tally || this.tally.count > position) this.tally = new Tally(final);
    for (const event of events.slice(this.tally.count, position)) this.tally.add(event);
    const time = events[position - 1]?.time ?? 0;
    const shown = events.slice(this.firstShown, position).map((one) => (one.kind === "job" ? jobAt(one, time) : one));
    const session: Session = position < events.length ? this.tally.portrait() : final;
    const showOlder = (count: number) => {
      this.firstShown = Math.max(0, this.firstShown - count);
      this.show(this.position.peek());
    };
    const { work } = this.tally;
    batch(() => {
      this.position.value = position;
      this.feed.moment.value = { session, page: { events: shown, more: this.firstShown > 0 }, work, time, showOlder };
    });
  }
}

export const playerOf = perFeed((feed) => new Player(feed));
