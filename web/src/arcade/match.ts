import type { Game, Input, Player, Random, Standing } from "./game.ts";
import { seeded } from "./random.ts";

/** One game from its start to its end. */
export class Match<State extends Standing = Standing> {
  readonly game: Game<State>;
  readonly state: State;
  ticks = 0;
  readonly #random: Random;

  constructor(game: Game<State>, seed: number, player: Player = "tail") {
    this.game = game;
    this.#random = seeded(seed);
    this.state = game.start(this.#random, player);
  }

  /** With no input, Tail plays. */
  tick(input?: Input): void {
    if (this.state.over) return;
    this.game.step(this.state, input ?? this.game.pilot(this.state), this.#random);
    this.ticks += 1;
  }
}
