import { computed, effect, signal, untracked } from "@preact/signals";
import type { Event } from "../api/types.ts";
import { hasCommands } from "../console/Console.tsx";
import { commandFailed } from "../console/rows.ts";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { consoleOnStage } from "../state/settings.ts";
import { companionOf } from "../tail/companion.ts";
import { consoleEmpty, isOpen, openedAsTalk, tab } from "./arrangement.ts";
import type { PaneName } from "./Pane.tsx";

/** Long enough to read how a command ended, and to bridge the gap to the next one. */
const LINGER_MS = 4000;

/** Follows a session for its layout: where the work is, whether the console is up, what a closed pane missed. */
export class Stage {
  readonly raised = signal(false);
  readonly unread = signal(0);
  readonly failures = signal(0);
  readonly active = computed((): PaneName | null => {
    const session = this.feed.session.value;
    if (session?.state !== "working") return null;
    if (session.activity === "editing") return "editor";
    return session.status.action === "command" ? "console" : "chat";
  });

  /** The editor has nothing to show. */
  readonly editorIdle = computed(() => {
    const { files, touched, asked } = focusOf(this.feed);
    return files.value !== null && !touched.value.length && !asked.value;
  });

  private readonly feed: Feed;
  private lastSeq = -1;
  private readonly failedCalls = new Set<string>();

  constructor(feed: Feed) {
    this.feed = feed;
  }

  start(): () => void {
    const { feed } = this;
    const focus = focusOf(feed);
    const loaded = computed(() => feed.page.value !== null);
    const empty = computed(() => consoleOnStage.value && loaded.value && !hasCommands(feed));
    let requests = focus.requests.peek();
    const stops = [
      effect(() => {
        consoleEmpty.value = empty.value;
      }),
      effect(() => {
        openedAsTalk.value = loaded.value && untracked(() => !hasCommands(feed));
      }),
      effect(() => this.moveConsole()),
      effect(() => {
        if (focus.requests.value === requests) return;
        requests = focus.requests.value;
        tab.value = "editor";
        this.stepBack();
      }),
      effect(() => {
        if (companionOf(feed).game.value !== "asked") return;
        tab.value = "editor";
        this.stepBack();
      }),
      effect(() => {
        if (isOpen("chat")) this.unread.value = 0;
        if (isOpen("console")) this.failures.value = 0;
      }),
      feed.onEvent((event) =>
        untracked(() => {
          if (commandFailed(event)) this.countFailure(event);
          // Otherwise, an event that replaces an earlier one is no news.
          if (event.seq <= this.lastSeq && !feed.replaying.value) return;
          this.lastSeq = event.seq;
          const said = event.kind === "reply" || (event.kind === "prompt" && event.author !== "system");
          if (said && !isOpen("chat")) this.unread.value += 1;
          if (event.kind === "result" && event.changes.length && focus.following.value) this.stepBack();
        }),
      ),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }

  stepBack(): void {
    this.raised.value = false;
  }

  /** A job's end replaces its start, and its call may tell of the same failure. */
  private countFailure(event: Event): void {
    const call = ("call" in event && event.call) || event.id;
    if (this.failedCalls.has(call) && !this.feed.replaying.value) return;
    this.failedCalls.add(call);
    if (!isOpen("console")) this.failures.value += 1;
  }

  /** Nothing moves by itself under someone who is reading or playing. */
  private moveConsole(): (() => void) | undefined {
    const active = this.active.value;
    if (!consoleOnStage.value) this.stepBack();
    else if (!focusOf(this.feed).following.value || companionOf(this.feed).game.value) return;
    else if (active === "console") this.raised.value = true;
    else if (active === "editor") this.stepBack();
    else {
      const timer = setTimeout(() => this.stepBack(), LINGER_MS);
      return () => clearTimeout(timer);
    }
  }
}
