import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import type { Session } from "../api/types.ts";
import { isUnreachable } from "../fleet/members.ts";
import { hasAlert } from "../requests/Alerts.tsx";
import { isLive } from "../state/catalog.ts";
import { now } from "../state/clock.ts";
import type { Entry } from "../state/events.ts";
import { type Focus, focusOf } from "../state/focus.ts";
import { companionOf } from "../tail/companion.ts";
import { words } from "../words/index.ts";
import { placement } from "./choices.ts";
import { PacedFeed } from "./paced.ts";
import { steady } from "./steady.ts";

export const VIEWS = ["editor", "console", "chat"] as const;
export type View = (typeof VIEWS)[number];

/** Long enough to read how a command ended, and to bridge the gap to the next one. */
const LINGER_SECONDS = 4;
/** A view stays at least this long, or a quick agent would make its pane flicker. */
const STAY_SECONDS = 2.5;
const QUIET_SECONDS = 30;

/** One agent's place on the wall. Its number names it wherever its colour does. */
export class Agent {
  readonly id: string;
  readonly number: number;
  readonly feed: PacedFeed;
  readonly focus: Focus;
  readonly session: ReadonlySignal<Session>;
  readonly pinned = signal<View | null>(null);
  /** A person opened its pane, so it stays open while the agent rests. */
  readonly kept = signal(false);
  /** A person asked to be taken to its pane, which may not be drawn yet. */
  readonly called = signal(false);

  readonly title = computed(() => this.session.value.title ?? words().untitled);
  readonly name = computed(() => `${this.number} ${this.title.value}`);
  readonly state = computed(() => this.session.value.state);
  readonly live = computed(() => isLive(this.session.value));
  readonly lost = computed(() => isUnreachable(this.session.value));
  readonly asks = computed(() => Boolean(this.session.value.attention?.request));
  readonly place = steady(() => {
    const { project, cwd, host, collisions } = this.session.value;
    return { project, cwd, host, collisions: collisions.map(({ ref, path }) => ({ ref, path })) };
  });
  readonly reading = computed(() => this.focus.pausedUntil.value !== null);
  readonly quiet = computed(() => {
    if (this.lost.value) return true;
    if (this.live.value || this.kept.value || this.pinned.value || this.reading.value) return false;
    if (companionOf(this.feed).game.value) return false;
    return !hasAlert(this.session.value) && now.value - (this.session.value.updated ?? 0) > QUIET_SECONDS;
  });
  readonly view = computed((): View => {
    // Nothing moves by itself under someone who is reading.
    const wanted = this.reading.value ? this.staged : this.whereTheWorkIs();
    const time = this.feed.pacedNow.value;
    if (wanted !== this.staged && (this.staged === "chat" || time - this.stagedAt >= STAY_SECONDS)) {
      [this.staged, this.stagedAt] = [wanted, time];
    }
    return this.pinned.value ?? this.staged;
  });

  private staged: View = "chat";
  private stagedAt = 0;

  constructor(listed: Session, number: number) {
    this.id = listed.id;
    this.number = number;
    this.feed = new PacedFeed(listed.id);
    this.focus = focusOf(this.feed);
    this.session = computed(() => this.feed.session.value ?? listed);
  }

  start(): () => void {
    const stopFeed = this.feed.start();
    let requests = this.focus.requests.peek();
    // A file or an edit was asked for: in the tree, on the timeline or in the conversation.
    const stopListening = this.focus.requests.subscribe((count) => {
      if (count > requests) this.visit("editor");
      requests = count;
    });
    return () => {
      stopFeed();
      stopListening();
    };
  }

  /** Opens its pane and goes there, pinning a view if one is named. */
  visit(view?: View): void {
    batch(() => {
      if (view) this.pinned.value = view;
      else this.kept.value ||= this.quiet.peek();
      this.called.value = true;
    });
  }

  /** Hands the pane back to the agent. */
  release(): void {
    batch(() => {
      this.pinned.value = null;
      this.kept.value = false;
      this.focus.resume();
    });
  }

  private whereTheWorkIs(): View {
    const speaks = placement.value === "console";
    const staged = (entry: Entry) =>
      entry.kind === "step"
        ? entry.head.action === "command" || entry.head.action === "edit"
        : speaks && (entry.kind === "reply" || entry.kind === "thinking");
    const last = this.feed.entries.value.findLast(staged);
    const hasFile = this.focus.shown.value !== null;
    if (!last) return hasFile ? "editor" : "chat";
    if (last.kind !== "step") return "console";
    if (last.head.action === "edit") return "editor";
    const fresh = last.result ? this.feed.pacedNow.value - last.result.time < LINGER_SECONDS : last.open;
    return fresh || speaks || !hasFile ? "console" : "editor";
  }
}
