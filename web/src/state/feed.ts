import { batch, computed, signal } from "@preact/signals";
import { api, failedWith, messageOf, outOfReach } from "../api/client.ts";
import type { Event, EventPage, Result, Session, Update } from "../api/types.ts";
import { isAway } from "../fleet/members.ts";
import { announce, type Follower, follow, link, willSync } from "../stream/link.ts";
import { catalog } from "./catalog.ts";
import { now } from "./clock.ts";
import { toEntries, withEvent } from "./events.ts";
import { Loader } from "./loader.ts";

const PAGE = 200;
const LARGEST_PAGE = 2000;
/** Events held while following the end, and taken in on top of those while someone reads further up. */
const HELD_FOLLOWING = 600;
const HELD_READING = 6000;

type Snapshot = { session: Session; page: EventPage | null } | null;

/** A past moment, which a feed shows in place of the present. */
export interface Moment {
  session: Session;
  page: EventPage;
  /** Every result so far that changed a file, or failed to. */
  work: readonly Result[];
  time: number;
  showOlder(count: number): void;
}

/** One session and a window on its events, kept in step with the server. Any number of panes can draw from it. */
export class Feed implements Follower {
  watched: string | null = null;
  stopped = false;
  /** The session as it is, even during a replay. */
  readonly present = signal<Session | null>(null);
  private readonly latest = signal<EventPage | null>(null);
  readonly id = computed(() => this.present.value?.id);
  readonly moment = signal<Moment | null>(null);
  readonly replaying = computed(() => this.moment.value !== null);
  readonly session = computed(() => this.moment.value?.session ?? this.present.value);
  readonly page = computed(() => this.moment.value?.page ?? this.latest.value);
  /** The time that running clocks count up to. */
  readonly now = computed(() => this.moment.value?.time ?? now.value);
  /** Rises whenever the events were loaded afresh, so that some may have come unannounced. */
  readonly loads = signal(0);
  readonly entries = computed(() => toEntries(this.page.value?.events ?? []));
  readonly jobOutput = signal<Readonly<Record<string, string>>>({});
  /** Why there is nothing to show. */
  readonly problem = signal<string | null>(null);
  /** A call with no result is running only while its session works, and held up while that needs a person. */
  readonly state = computed(() => this.session.value?.state);
  /** Events before this `seq` were copied from another session. */
  readonly ownFrom = computed(() => this.session.value?.inherited_before ?? 0);
  readonly cwd = computed(() => this.session.value?.cwd ?? null);
  /** Its machine does not answer. What was loaded stays. */
  readonly away = computed(() => isAway({ host: this.present.value?.host ?? null }));

  private readonly ref: string;
  private readonly readers = new Set<object>();
  private takenWhileReading = 0;
  private heardWhilePaging: Update[] | null = null;
  private readonly listeners = new Set<(event: Event) => void>();
  private readonly loader = new Loader(
    () => this.fetch(),
    (snapshot, heard) => this.show(snapshot, heard),
  );

  constructor(ref: string) {
    this.ref = ref;
    // A listed id needs no request to resolve it, so the stream can carry it at once.
    if (catalog.byId.peek().has(ref)) this.watched = ref;
  }

  start(): () => void {
    const synced = willSync(this.watched);
    const unfollow = follow(this);
    if (!synced) this.reload();
    return () => {
      this.stopped = true;
      this.loader.stop();
      unfollow();
    };
  }

  reload(): void {
    void this.loader.load();
  }

  /** While any pane is scrolled up, nothing is dropped from the top until `HELD_READING` more have come. */
  setReading(pane: object, reading: boolean): void {
    if (reading) this.readers.add(pane);
    else this.readers.delete(pane);
    if (!this.readers.size) this.takenWhileReading = 0;
  }

  apply(update: Update): void {
    const mayHaveAppeared = !this.watched && (update.type === "indexing" || update.type === "session");
    if (mayHaveAppeared) this.loader.loadSoon(1000);
    else if (update.type === "reset" && (update.session ?? this.watched) === this.watched) this.reload();
    else if (update.type === "gone" && update.session === this.watched) this.reload();
    this.loader.note(update);
    this.heardWhilePaging?.push(update);
    this.change(update);
    if (update.type === "event" && update.session === this.watched && !this.replaying.peek()) this.tell(update.event);
  }

  /** Tells of each event that arrives, live or in a replay. Returns the way to stop listening. */
  onEvent(listener: (event: Event) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  tell(event: Event): void {
    for (const listener of this.listeners) listener(event);
  }

  get beingRead(): boolean {
    return this.readers.size > 0;
  }

  async loadOlder(): Promise<void> {
    const moment = this.moment.peek();
    if (moment) return moment.page.more ? moment.showOlder(PAGE) : undefined;
    const { watched } = this;
    const loads = this.loads.peek();
    const first = this.latest.peek()?.events[0];
    if (!watched || !first || !this.latest.peek()?.more || this.heardWhilePaging) return;
    const heard: Update[] = [];
    this.heardWhilePaging = heard;
    // If it fails, the button that asks for older events is still there.
    const older = await api.events(watched, PAGE, first.seq).catch(() => null);
    this.heardWhilePaging = null;
    const events = this.latest.peek()?.events;
    if (!older || loads !== this.loads.peek() || events?.[0]?.seq !== first.seq) return;
    batch(() => {
      this.latest.value = { events: [...older.events, ...events], more: older.more };
      for (const update of heard) if (update.type === "event") this.change(update);
    });
  }

  async loadJobOutput(job: string): Promise<void> {
    if (!this.watched) return;
    const before = this.jobOutput.peek()[job];
    // An output file that is gone, or may not be served, leaves the job without output.
    const output = await api.jobOutput(this.watched, job).catch(() => null);
    if (output && this.jobOutput.peek()[job] === before) this.setJobOutput(job, output.text);
  }

  private async fetch(): Promise<Snapshot> {
    try {
      const { watched } = this;
      // Until the stream carries this session, loading its events could leave a gap.
      const [session, page] = await Promise.all([
        api.session(watched ?? this.ref),
        watched ? this.fetchEvents(watched) : null,
      ]);
      return { session, page };
    } catch (error) {
      // Its summary is known here. The events are asked for again until they come.
      if (outOfReach(error)) this.present.value = await api.session(this.watched ?? this.ref);
      else if (!this.latest.peek() || failedWith(error, 404)) this.problem.value = messageOf(error);
      if (failedWith(error, 404) || failedWith(error, 400)) return null;
      throw error;
    }
  }

  /** The newest events and, for someone reading further up, all back to where they are. */
  private async fetchEvents(id: string): Promise<EventPage> {
    const held = this.readers.size ? (this.latest.peek()?.events ?? []) : [];
    const oldest = held[0]?.seq ?? Number.POSITIVE_INFINITY;
    let page = await api.events(id, Math.min(Math.max(held.length, PAGE), LARGEST_PAGE));
    while (page.more && page.events[0] && page.events[0].seq > oldest && page.events.length < HELD_READING) {
      const older = await api.events(id, PAGE, page.events[0].seq);
      page = { events: [...older.events, ...page.events], more: older.more };
    }
    return page;
  }

  private show(snapshot: Snapshot, heard: Update[]): void {
    batch(() => {
      this.present.value = snapshot?.session ?? null;
      this.latest.value = snapshot?.page ?? null;
      if (snapshot) this.problem.value = null;
      this.loads.value += 1;
      for (const update of heard) this.change(update);
    });
    const watched = snapshot?.session.id ?? null;
    if (watched !== this.watched) {
      this.watched = watched;
      announce();
      if (watched && link.peek() === "polling") this.reload();
    }
    const running = snapshot?.page ? snapshot.session.jobs.filter((job) => job.output_path).map(({ id }) => id) : [];
    for (const job of new Set([...running, ...Object.keys(this.jobOutput.peek())])) void this.loadJobOutput(job);
  }

  private change(update: Update): void {
    if (update.type === "session" && update.session.id === this.present.peek()?.id) {
      this.present.value = update.session;
    } else if (update.type === "job_output" && update.session === this.watched) {
      this.setJobOutput(update.job, update.output.text);
    } else if (update.type === "event" && update.session === this.watched) {
      const page = this.latest.peek();
      if (!page) return;
      const isNew = update.event.seq > (page.events.at(-1)?.seq ?? -1);
      const next = withEvent(page, update.event);
      const dropped = isNew ? this.surplus(next.events.length) : 0;
      this.latest.value = dropped ? { events: next.events.slice(dropped), more: true } : next;
    }
  }

  /** How many of the oldest events make room for a new one. The newest always show, whoever reads further up. */
  private surplus(held: number): number {
    if (!this.readers.size) return held > HELD_FOLLOWING ? held - HELD_FOLLOWING + PAGE : 0;
    this.takenWhileReading += 1;
    return this.takenWhileReading > HELD_READING ? 1 : 0;
  }

  private setJobOutput(job: string, text: string): void {
    const shown = new Set(
      [...(this.latest.peek()?.events ?? []), ...(this.present.peek()?.jobs ?? [])].map((e) => e.id),
    );
    const kept = Object.entries(this.jobOutput.peek()).filter(([id]) => shown.has(id));
    this.jobOutput.value = { ...Object.fromEntries(kept), [job]: text };
  }
}
