/** For the games' tests. */
import assert from "node:assert/strict";
import { type Game, type Input, NO_INPUT, type Random, type Standing, TICKS_PER_SECOND, tap } from "../src/arcade/game.ts";
import { Match as PlainMatch } from "../src/arcade/match.ts";
import { seeded } from "../src/arcade/random.ts";

/** A match that can be run for a time. */
export class Match<State extends Standing = Standing> extends PlainMatch<State> {
  run(seconds: number, input?: Input): State {
    for (let left = Math.round(seconds * TICKS_PER_SECOND); left > 0 && !this.state.over; left--) this.tick(input);
    return this.state;
  }
}

/** A fresh match with part of its state set by hand. */
export function staged<State extends Standing>(game: Game<State>, changes: Partial<State>, seed = 1): Match<State> {
  const match = new Match(game, seed, "person");
  Object.assign(match.state, changes);
  return match;
}

/** How one seed's game stands for Tail, for nobody, and for a player who takes a random `guess` every sixth tick. */
export function contest<State extends Standing>(
  game: Game<State>,
  seed: number,
  seconds: number,
  guess: (random: Random) => Input,
): Record<"pilot" | "idle" | "blind", State> {
  const [blind, random] = [new Match(game, seed), seeded(seed)];
  while (!blind.state.over && blind.ticks < seconds * TICKS_PER_SECOND) blind.run(0.1, guess(random));
  const idle = new Match(game, seed).run(seconds, NO_INPUT);
  return { pilot: new Match(game, seed).run(seconds), idle, blind: blind.state };
}

/** Of a game with one button: Tail lasts `seconds` and loses in the end, with ten times the score of random presses. */
export function assertTailLasts<State extends Standing>(game: Game<State>, seconds: number): void {
  for (const seed of [1, 2, 3]) {
    const match = new Match(game, seed);
    assert.equal(match.run(seconds).over, false);
    assert.equal(match.run(600).over, "lost");
    const [blind, random] = [new Match(game, seed), seeded(seed)];
    while (!blind.state.over) blind.tick(random() < 0.04 ? tap("space") : NO_INPUT);
    assert.ok(blind.state.score < match.state.score / 10);
  }
}
