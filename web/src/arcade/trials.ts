/** For the games' tests. */
import { type Game, type Input, NO_INPUT, type Random, type Standing, TICKS_PER_SECOND } from "./game.ts";
import { Match } from "./match.ts";
import { seeded } from "./random.ts";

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
