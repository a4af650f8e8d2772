import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { api } from "../api/client.ts";
import type { SessionFiles, TouchedFile } from "../api/types.ts";
import { touchedBy } from "../replay/touched.ts";
import { touchesFiles } from "./events.ts";
import type { Feed } from "./feed.ts";
import { Loader } from "./loader.ts";
import { perFeed } from "./perFeed.ts";
import { followMode } from "./settings.ts";

const PAUSE_MS = 30_000;

export type Turn = { since: number; before: number };
export type View = { kind: "file"; ref: string } | { kind: "edit"; seq: number } | { kind: "changes"; turn?: Turn };

/** Within one step, a file that is still there comes before one that was deleted. */
function lastChanged(files: TouchedFile[]): TouchedFile | undefined {
  const rank = (file?: TouchedFile) => (file?.seq == null ? -1 : file.seq * 2 + Number(!file.deleted));
  return files.reduce<TouchedFile | undefined>((a, b) => (rank(b) > rank(a) ? b : a), undefined);
}

/** Where the panes of one feed look: at the agent's latest edit, or at what a person asked for. */
export class Focus {
  /** When following resumes, on the scale of `Date.now()`. Null unless it is paused. */
  readonly pausedUntil = signal<number | null>(null);
  readonly following = computed(() => followMode.value && this.pausedUntil.value === null);
  /** Rises whenever a person asks the editor for something. */
  readonly requests = signal(0);
  readonly asked = signal<View | null>(null);
  readonly files = signal<SessionFiles | null>(null);
  private readonly replayed = computed(() => this.feed.moment.value?.work);
  readonly touched = computed<TouchedFile[]>(() => {
    const today = this.files.value?.touched ?? [];
    return this.replayed.value ? touchedBy(this.replayed.value, today) : today;
  });
  readonly latest = computed(() => lastChanged(this.touched.value));
  /** The ref of the file that following last led to. */
  readonly followed = signal<string | null>(null);
  /** The ref of the file in the editor, if it shows one. */
  readonly shown = computed(() => {
    const { value } = this.asked;
    return value ? (value.kind === "file" ? value.ref : null) : this.followed.value;
  });

  private readonly feed: Feed;
  private caughtUpTo: number | null | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;

  // No effect here may hang on a signal that outlives the feed: it would keep the feed in memory.
  constructor(feed: Feed) {
    this.feed = feed;
    const loader = new Loader(
      async () => {
        const id = feed.present.peek()?.id;
        return id && !feed.stopped ? await api.files(id) : null;
      },
      (files) => {
        if (JSON.stringify(files) !== JSON.stringify(this.files.peek())) this.files.value = files;
      },
    );
    feed.loads.subscribe(() => void loader.load());
    feed.onEvent((event) => touchesFiles(event) && !feed.replaying.peek() && void loader.load());
    const lastEdit = computed(() => this.latest.value?.seq);
    effect(() => {
      lastEdit.value;
      untracked(() => {
        if (this.following.value) this.catchUp();
        else if (!this.touched.value.some(({ ref }) => ref === this.followed.value)) this.moveOn();
      });
    });
  }

  pause(): void {
    clearTimeout(this.timer);
    this.pausedUntil.value = Date.now() + PAUSE_MS;
    this.timer = setTimeout(() => {
      this.pausedUntil.value = null;
      // With the agent at rest there is nothing to catch up with, so a reader keeps what they opened.
      const moved = this.feed.state.peek() === "working" || this.latest.peek()?.seq !== this.caughtUpTo;
      if (followMode.peek() && moved) this.catchUp();
    }, PAUSE_MS);
  }

  /** Ends a pause at once, and returns to the latest edit. */
  resume(): void {
    clearTimeout(this.timer);
    batch(() => {
      this.pausedUntil.value = null;
      this.catchUp();
    });
  }

  openFile(ref: string): void {
    this.ask({ kind: "file", ref });
  }

  showEdit(resultSeq: number): void {
    this.ask({ kind: "edit", seq: resultSeq });
  }

  showChanges(turn?: Turn): void {
    this.ask({ kind: "changes", turn });
  }

  private ask(view: View): void {
    batch(() => {
      this.pause();
      this.asked.value = view;
      this.requests.value += 1;
    });
  }

  private catchUp(): void {
    this.caughtUpTo = this.latest.peek()?.seq;
    this.asked.value = null;
    this.moveOn();
  }

  private moveOn(): void {
    // The log holds no text of a file that was only deleted.
    const edited = lastChanged(this.touched.peek().filter(({ edits }) => edits));
    this.followed.value = (edited ?? this.latest.peek())?.ref ?? null;
  }
}

export const focusOf = perFeed((feed) => new Focus(feed));
