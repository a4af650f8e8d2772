import { computed, signal } from "@preact/signals";
import type { Session } from "../api/types.ts";
import { catalog } from "../state/catalog.ts";
import { now } from "../state/clock.ts";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { perFeed } from "../state/perFeed.ts";
import { navigate, sessionPath } from "../state/route.ts";
import { tabHidden } from "../state/settings.ts";
import {
  calledFor,
  isNews,
  type Mood,
  moodOf,
  type Reaction,
  reactionTo,
  reactionToClicks,
  thoughtOf,
} from "./mood.ts";

const REACTION_MS: Record<Reaction, number> = {
  success: 1300,
  failure: 1900,
  finish: 2400,
  prompt: 1300,
  waking: 900,
  petted: 1300,
  dizzy: 3200,
};
const CLICKS_KEPT = 10;

export const waiting = computed(() => catalog.sessions.value.filter(({ state }) => state === "needs_you"));

const selecting = signal(false);
document.addEventListener("selectionchange", () => {
  selecting.value = getSelection()?.type === "Range";
});

/** One session's Tail, whatever draws it. */
export class Companion {
  readonly feed: Feed;
  /** A new object each time, so that the same reaction can play twice. */
  readonly reaction = signal<{ kind: Reaction } | null>(null);
  /** It was just petted, and offers a game. */
  readonly offering = signal(false);
  /** A game that is a person's to close: one that they asked for, took over, or asked for and handed back. */
  readonly game = signal<"asked" | "taken" | "kept" | null>(null);
  /** Its game is the one on the screen. */
  readonly showsGame = signal(false);
  /** On the wall the other agents have Tails of their own to call for them. */
  readonly alone = signal(false);

  readonly needed = computed((): Session | undefined => {
    const own = this.feed.present.value;
    if (!own || own.state === "needs_you") return own ?? undefined;
    return this.alone.value && waiting.value.length ? calledFor(own, waiting.value, now.value) : undefined;
  });
  readonly mood = computed((): Mood => {
    const session = this.feed.session.value;
    if (this.needed.value) return "calling";
    const mood = session ? moodOf(session, this.feed.now.value, this.attended.value) : "resting";
    // A replayed wait needs nobody.
    return mood === "calling" ? "watching" : mood;
  });
  readonly thought = computed(() => thoughtOf(this.feed.page.value?.events ?? []));
  /** Seconds for which the model has had the word. */
  readonly thinkingFor = computed(() => {
    if (this.mood.value !== "thinking" && this.mood.value !== "stalled") return 0;
    const time = this.feed.now.value;
    return time - (this.thought.value.since ?? this.feed.session.value?.updated ?? time);
  });
  readonly reading = computed(() => {
    const { following, asked } = focusOf(this.feed);
    return !following.value || asked.value !== null || selecting.value;
  });

  private readonly attended = signal(0);
  private clicks: number[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(feed: Feed) {
    this.feed = feed;
  }

  start(): () => void {
    const { feed } = this;
    let known = Number.POSITIVE_INFINITY;
    const stops = [
      feed.loads.subscribe(() => {
        const page = feed.page.peek();
        if (page) known = page.events.at(-1)?.seq ?? -1;
      }),
      feed.onEvent((event) => {
        const news = feed.replaying.peek() || isNews(event, known, now.peek());
        known = Math.max(known, event.seq);
        const reaction = news && !tabHidden.peek() && reactionTo(event);
        if (reaction && this.reaction.peek()?.kind !== "dizzy") this.react(reaction);
      }),
    ];
    return () => {
      for (const stop of stops) stop();
      this.game.value = null;
    };
  }

  /** A person came near. */
  attend(): void {
    if (this.mood.peek() === "dozing") this.react("waking");
    this.attended.value = now.peek();
  }

  pet(): void {
    this.attended.value = now.peek();
    this.offering.value = true;
    this.clicks = [...this.clicks.slice(-CLICKS_KEPT), performance.now()];
    if (this.reaction.peek()?.kind !== "dizzy") this.react(reactionToClicks(this.clicks));
  }

  askForGame(): void {
    this.offering.value = false;
    this.game.value = "asked";
  }

  /** Goes to a session that waits. The focus lands on the card, never on a button that would decide. */
  leadTo(session: Session, from: Element): void {
    if (session.id !== this.feed.id.peek()) {
      navigate(sessionPath(session.id));
      return;
    }
    const card = from.closest("article, main")?.querySelector<HTMLElement>(".request");
    const target = card?.offsetHeight ? card : from.closest<HTMLElement>("article, main");
    target?.setAttribute("tabindex", "-1");
    target?.focus();
  }

  private react(kind: Reaction): void {
    clearTimeout(this.timer);
    this.reaction.value = { kind };
    this.timer = setTimeout(() => {
      this.reaction.value = null;
    }, REACTION_MS[kind]);
  }
}

export const companionOf = perFeed((feed) => new Companion(feed));
