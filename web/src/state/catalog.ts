import { batch, computed, signal } from "@preact/signals";
import { api, controlToken, pairing } from "../api/client.ts";
import type { Indexing, Info, Session, SessionList, Update } from "../api/types.ts";
import { type Follower, follow, link, resetAll } from "../stream/link.ts";
import { setServerTime } from "./clock.ts";
import { Loader } from "./loader.ts";
import { showEmpty } from "./settings.ts";

const FIRST_PAGE = 100;
const WHILE_INDEXING_MS = 1000;
const CONFIG_CHECK_MS = 10_000;

export const isLive = ({ state }: Pick<Session, "state">) => state === "needs_you" || state === "working";
export const isActive = (session: Pick<Session, "state">) => isLive(session) || session.state === "ready";
const rank = ({ state }: Session) => (state === "needs_you" ? 0 : state === "working" ? 1 : 2);
/** The newest change comes first, except among live sessions, which would swap places with every line. */
const recency = (session: Session) => (isLive(session) ? session.started : session.updated) ?? 0;

/** The top-level sessions loaded so far, and what the server says of itself. */
class Catalog implements Follower {
  readonly watched = null;
  readonly info = signal<Info | null>(null);
  readonly indexing = signal<Indexing | null>(null);
  readonly loaded = signal(false);
  /** Rises whenever all was asked for afresh, as after a change of the privacy rules. Polling does not count. */
  readonly loads = signal(0);
  readonly byId = signal<ReadonlyMap<string, Session>>(new Map());
  readonly sessions = computed(() =>
    [...this.byId.value.values()].sort((a, b) => rank(a) - rank(b) || recency(b) - recency(a)),
  );
  /** How many more the server has. */
  readonly unloaded = signal(0);
  readonly total = computed(() => this.byId.value.size + this.unloaded.value);
  readonly waiting = computed(() => this.sessions.value.filter(({ state }) => state === "needs_you").length);

  private limit = FIRST_PAGE;
  private readonly list = new Loader(
    () => api.sessions(this.limit, showEmpty.peek()),
    (list, heard) => this.show(list, heard),
  );
  private readonly about = new Loader(api.info, (info, heard) => {
    const members = heard.findLast((update) => update.type === "members")?.members;
    const before = this.info.peek() ?? info;
    this.info.value = members ? { ...info, members } : info;
    if (before.masking !== info.masking && link.peek() !== "live") resetAll();
  });

  start(): void {
    follow(this);
    showEmpty.subscribe(() => this.loaded.peek() && void this.list.load());
    for (const right of [controlToken, pairing]) right.subscribe(() => this.loaded.peek() && void this.about.load());
    // The stream does not announce a problem with the config file, and a privacy rule may hang on it.
    const checkConfig = () => link.peek() === "live" && !document.hidden && void this.about.load();
    addEventListener("focus", checkConfig);
    setInterval(checkConfig, CONFIG_CHECK_MS);
  }

  /** Calls the listener whenever `loads` rises, since what it holds may no longer be fit to show. */
  onReload(listener: () => void): () => void {
    const before = this.loads.peek();
    return this.loads.subscribe((count) => count > before && listener());
  }

  checkInfo(): void {
    void this.about.load();
  }

  reload(afresh = link.peek() !== "polling"): void {
    if (afresh) this.loads.value += 1;
    void this.list.load();
    void this.about.load();
  }

  /** The list is loaded from its top each time: an offset would skip sessions, since their order keeps changing. */
  want(count: number): void {
    const limit = Math.max(count, FIRST_PAGE);
    const grew = limit > this.limit;
    this.limit = limit;
    if (grew && this.unloaded.peek()) void this.list.load();
  }

  apply(update: Update): void {
    if (update.type === "heartbeat") setServerTime(update.time);
    else if (update.type === "reset" && !update.session) this.reload(true);
    else if (update.type === "indexing") this.list.loadSoon(update.indexing ? WHILE_INDEXING_MS : 0);
    this.list.note(update);
    this.about.note(update);
    const info = this.info.peek();
    if (update.type === "members" && info) this.info.value = { ...info, members: update.members };
    this.change(update);
  }

  private show({ sessions, total, indexing }: SessionList, heard: Update[]): void {
    batch(() => {
      this.byId.value = new Map(sessions.map((session) => [session.id, session]));
      this.unloaded.value = total - sessions.length;
      this.indexing.value = indexing;
      this.loaded.value = true;
      for (const update of heard) this.change(update);
    });
    // No live session may be left beyond the end of the list.
    const last = sessions.at(-1);
    if (last && isLive(last)) this.want(sessions.length * 2);
  }

  private change(update: Update): void {
    // A scan is over here only once the whole list has come.
    if (update.type === "indexing") this.indexing.value = update.indexing ?? this.indexing.peek();
    else if (update.type === "gone") this.put(update.session, null);
    else if (update.type === "session" && !update.session.parent) {
      const { session } = update;
      const hidden = session.empty && !isLive(session) && !showEmpty.peek();
      this.put(session.id, hidden ? null : session);
    }
  }

  private put(id: string, session: Session | null): void {
    // Only the server knows whether a stranger is new or one of those not loaded.
    if (!this.byId.peek().has(id) && this.unloaded.peek()) {
      this.list.loadSoon(WHILE_INDEXING_MS);
      // Marking all as seen announces thousands of these.
      if (session?.state === "finished") return;
    }
    const byId = new Map(this.byId.peek());
    if (session) byId.set(id, session);
    else byId.delete(id);
    this.byId.value = byId;
  }
}

export const catalog = new Catalog();
