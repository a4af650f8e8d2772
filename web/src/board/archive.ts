import { computed, signal } from "@preact/signals";
import { api } from "../api/client.ts";
import type { Session, Update } from "../api/types.ts";
import { shownState } from "../fleet/members.ts";
import { catalog, isLive } from "../state/catalog.ts";
import { now } from "../state/clock.ts";
import { Loader } from "../state/loader.ts";
import { type Follower, follow, link } from "../stream/link.ts";

const PAGE = 250;
/** Pages overlap, since the order may shift between two requests. */
const OVERLAP = 10;
const WHILE_POLLING_MS = 30_000;

export const hideAfter = computed(() => catalog.info.value?.hide_after);

/** Sessions that finished before this time are hidden. */
function hiddenBefore(time: number): number {
  const days = Number.parseInt(hideAfter.value ?? "7d", 10);
  return days ? time - days * 86_400 : 0;
}

/** The board's sessions beyond the catalog's first page. They come in small pages, which never hold the server up. */
class Archive implements Follower {
  readonly watched = null;
  /** Changed in place, as a copy for each update would be slow. `version` rises instead. */
  byId = new Map<string, Session>();
  readonly version = signal(0);
  readonly complete = signal(false);
  private started = false;
  private readonly loader = new Loader(
    () => this.fetch(),
    (byId, heard) => {
      this.byId = byId;
      for (const update of heard) this.change(update);
      this.complete.value = true;
      this.version.value += 1;
    },
  );

  /** It then stays in step, so that the board opens whole the next time. */
  start(): void {
    if (this.started) return;
    this.started = true;
    follow(this);
    // A large scan does not announce what it finds, so its end is a reason to load.
    const ready = computed(() => catalog.loaded.value && !catalog.indexing.value && hideAfter.value);
    ready.subscribe((value) => {
      if (!value) return;
      this.complete.value = false;
      void this.loader.load();
    });
  }

  reload(): void {
    this.loader.loadSoon(link.peek() === "polling" ? WHILE_POLLING_MS : 0);
  }

  apply(update: Update): void {
    if (update.type === "reset" && !update.session) {
      // The privacy rules may have changed.
      this.byId = new Map();
      this.complete.value = false;
      this.version.value += 1;
      void this.loader.load();
    } else if (update.type === "session" || update.type === "gone") {
      this.loader.note(update);
      this.change(update);
      if (!catalog.byId.peek().has(update.type === "gone" ? update.session : update.session.id))
        this.version.value += 1;
    }
  }

  private change(update: Update): void {
    if (update.type === "gone") this.byId.delete(update.session);
    else if (update.type === "session") this.byId.set(update.session.id, update.session);
  }

  private async fetch(): Promise<Map<string, Session>> {
    const byId = new Map<string, Session>();
    const since = hiddenBefore(now.peek());
    for (let offset = 0, total = 1; offset < total; offset += PAGE) {
      const page = await api.sessionsSince(since, offset, PAGE + OVERLAP);
      for (const session of page.sessions) byId.set(session.id, session);
      total = page.total;
    }
    return byId;
  }
}

export const archive = new Archive();

/** Every session on the board. The catalog's are the fresher. */
export function boardSessions(time: number): Session[] {
  archive.version.value;
  const fresh = catalog.byId.value;
  const before = hiddenBefore(time);
  const sessions = [...fresh.values()];
  for (const session of archive.byId.values()) if (!fresh.has(session.id) && !session.parent) sessions.push(session);
  return sessions.filter(
    (session) =>
      (!session.empty || isLive(session)) && (shownState(session) !== "finished" || (session.updated ?? 0) >= before),
  );
}
