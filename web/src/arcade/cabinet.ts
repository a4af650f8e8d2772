import { batch, type Signal, signal } from "@preact/signals";
import { type Game, type Key, OPENING, type Player, type Random, type Standing, TICKS_PER_SECOND } from "./game.ts";
import { Keys } from "./keys.ts";
import { Match } from "./match.ts";
import { seeded, shuffled } from "./random.ts";

export interface Entry {
  name: string;
  load: () => Promise<Game>;
  best: Signal<number>;
}
export type Shelf = readonly Entry[];

export const TAIL_PLAYS_TICKS = 90 * TICKS_PER_SECOND;
export const TAIL_LINGERS_TICKS = 2.5 * TICKS_PER_SECOND;
/** The last frantic presses of a game must not start the next. */
export const GUARD_TICKS = 0.7 * TICKS_PER_SECOND;

/** Which game is on, who plays it, and how it stands. */
export class Cabinet {
  readonly keys = new Keys();
  readonly entry: Signal<Entry>;
  /** Null until the game's code has come. */
  readonly match = signal<Match | null>(null);
  readonly failed = signal(false);
  /** `paused` is the person's game too, while the keys are the page's. */
  readonly player = signal<Player | "paused">("tail");
  readonly score = signal(0);
  readonly level = signal(1);
  readonly lives = signal<number | undefined>(undefined);
  readonly over = signal<Standing["over"]>(false);
  readonly beatBest = signal(false);
  /** The person's game is over, and space starts another. */
  readonly ready = signal(false);
  readonly #random: Random;
  readonly #order: Shelf;
  #tailTicks = 0;
  #ticksOver = 0;

  constructor(shelf: Shelf, seed: number) {
    this.#random = seeded(seed);
    this.#order = shuffled(this.#random, shelf);
    this.entry = signal(this.#order[0] as Entry);
  }

  async load(entry = this.entry.value): Promise<void> {
    batch(() => {
      this.entry.value = entry;
      this.failed.value = false;
      this.#begin(null);
    });
    const game = await entry.load().catch(() => null);
    if (this.entry.value !== entry) return;
    this.failed.value = !game;
    this.#begin(game);
  }

  next(): Promise<void> {
    return this.load(this.#order[(this.#order.indexOf(this.entry.value) + 1) % this.#order.length]);
  }

  /** A fresh match, so that none of Tail's points are the person's. */
  handOver(): void {
    this.player.value = "person";
    this.#begin(this.match.value?.game ?? null);
  }

  handBack(): void {
    this.player.value = "tail";
    this.#begin(this.match.value?.game ?? null);
  }

  pause(): void {
    this.keys.release();
    if (this.player.value === "person") this.player.value = "paused";
  }

  resume(): void {
    if (this.player.value === "tail" || this.over.value) this.handOver();
    else this.player.value = "person";
  }

  press(key: Key): void {
    if (key === "space" && this.ready.value) this.handOver();
    else this.keys.down(key);
  }

  advance(ticks: number): void {
    const match = this.match.value;
    if (!match || this.player.value === "paused") return;
    const byPerson = this.player.value === "person";
    if (match.state.over) this.#ticksOver += ticks;
    for (let left = ticks; left > 0; left--) match.tick(byPerson ? this.keys.take() : undefined);
    this.#show(match.state);
    if (byPerson) {
      this.#record(match.state.score);
      this.ready.value = this.#ticksOver >= GUARD_TICKS;
    } else {
      this.#tailTicks += ticks;
      if (match.state.over ? this.#ticksOver >= TAIL_LINGERS_TICKS : this.#tailTicks >= TAIL_PLAYS_TICKS) this.next();
    }
  }

  /** As it is scored, since a tab can close at any moment. */
  #record(score: number): void {
    const { best } = this.entry.value;
    if (score <= best.value) return;
    best.value = score;
    this.beatBest.value = true;
  }

  #begin(game: Game | null): void {
    const player = this.player.value === "tail" ? "tail" : "person";
    const match = game && new Match(game, this.#random() * 2 ** 32, player);
    this.#tailTicks = this.#ticksOver = 0;
    this.keys.release();
    batch(() => {
      this.match.value = match;
      this.beatBest.value = this.ready.value = false;
      this.#show(match?.state ?? OPENING);
    });
  }

  #show({ score, level, lives, over }: Standing): void {
    this.score.value = score;
    this.level.value = level;
    this.lives.value = lives;
    this.over.value = over;
  }
}
