import assert from "node:assert/strict";
import { test } from "node:test";
import { Match } from "../../../tests/trials.ts";
import { type Key, NO_INPUT, tap } from "../game.ts";
import { DIRECTIONS } from "../geometry.ts";
import { pick, seeded } from "../random.ts";
import snake, { COLUMNS, cellAt, GEM_LASTS, MEALS_A_LEVEL, ROWS, type Snake, ticksAMove } from "./snake.ts";

function setUp(changes: Partial<Snake> = {}): Match<Snake> {
  const match = new Match(snake, 1);
  Object.assign(match.state, { food: 0, wait: 1 }, changes);
  return match;
}

/** Presses the keys within one tick, and waits for the next move. */
function move(match: Match<Snake>, ...pressed: Key[]): Snake {
  const { wait } = match.state;
  for (let tick = 0; tick < wait; tick++) match.tick(tick ? NO_INPUT : { ...NO_INPUT, pressed });
  return match.state;
}

test("it waits a second, and with no keys runs into the wall", () => {
  const match = new Match(snake, 1);
  assert.equal(match.run(1, NO_INPUT).body[0], cellAt(6, 7));
  const { over, body } = match.run(10, NO_INPUT);
  assert.deepEqual([over, body[0]], ["lost", cellAt(COLUMNS - 1, 7)]);
});

test("it cannot turn back on itself, but two quick keys make a U-turn", () => {
  const match = setUp();
  assert.equal(move(match, "left").body[0], cellAt(7, 7));
  assert.equal(move(match, "up", "left").body[0], cellAt(7, 6));
  assert.equal(move(match).body[0], cellAt(6, 6));
});

test("its body is deadly, except for the cell that the tail is leaving", () => {
  const coil = [cellAt(5, 5), cellAt(4, 5), cellAt(4, 6), cellAt(5, 6)];
  assert.equal(move(setUp({ body: [...coil] }), "down").over, false);
  assert.equal(move(setUp({ body: [...coil, cellAt(6, 6)] }), "down").over, "lost");
});

test("a meal scores by the level and adds a cell", () => {
  const { score, body, food } = move(setUp({ food: cellAt(7, 7), level: 3 }));
  assert.deepEqual([score, body.length, body.includes(food)], [30, 5, false]);
});

test("every fifth meal raises the level and brings a gem", () => {
  const { level, gem } = move(setUp({ food: cellAt(7, 7), meals: MEALS_A_LEVEL - 1 }));
  assert.deepEqual([level, gem?.moves], [2, GEM_LASTS]);
  assert.deepEqual([1, 3, 11, 99].map(ticksAMove), [9, 8, 4, 4]);
});

test("a gem is worth five meals and no growth, and fades", () => {
  const eaten = move(setUp({ gem: { cell: cellAt(7, 7), moves: 1 } }));
  assert.deepEqual([eaten.score, eaten.body.length, eaten.gem], [50, 4, null]);
  const missed = move(setUp({ gem: { cell: cellAt(9, 9), moves: 1 } }));
  assert.deepEqual([missed.score, missed.gem], [0, null]);
});

test("filling the board wins", () => {
  const body = Array.from({ length: COLUMNS * ROWS - 1 }, (_, place) => place + 1);
  assert.equal(move(setUp({ body, heading: "left" })).over, "won");
});

test("the autopilot eats for two minutes, where chance starves", () => {
  for (const seed of [1, 2, 3, 4]) {
    const { meals, over } = new Match(snake, seed).run(120);
    assert.ok(meals >= 50 && !over, `seed ${seed}: ${meals} meals, ${over}`);
    const [blind, random] = [new Match(snake, seed), seeded(seed)];
    while (!blind.state.over) blind.tick(tap(pick(random, DIRECTIONS)));
    assert.ok(blind.state.meals < 5);
  }
});
