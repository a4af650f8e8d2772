import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTailLasts, Match } from "../../../tests/trials.ts";
import { hold, NO_INPUT, tap } from "../game.ts";
import flap, { GATES_PER_LEVEL, type Gate, GROUND, keysFor, middleOf, RADIUS, SWAY_LEVEL, TOP_LEVEL } from "./flap.ts";

/** A hovering bird, just short of a gate whose gap of 60 is this far below it. */
function before(below: number) {
  const match = new Match(flap, 1);
  match.state.gates = [{ at: 20, middle: match.state.y + below, gap: 60, sway: 0, passed: false }];
  return match;
}

test("it hovers for two seconds, then falls to the ground", () => {
  const match = new Match(flap, 1);
  assert.ok(Math.abs(match.run(1.9, NO_INPUT).y - GROUND / 2) < 4);
  const { over, y } = match.run(2, NO_INPUT);
  assert.deepEqual([over, y], ["lost", GROUND - RADIUS]);
});

test("a press is one flap, however long it is held", () => {
  const match = new Match(flap, 1);
  match.tick(tap("space"));
  assert.ok(match.run(0.3, hold("space")).y < GROUND / 2 - 18);
  assert.ok(match.run(0.4, hold("space")).y > GROUND / 2);
});

test("a gap scores once, and either pillar ends the game", () => {
  const outcome = (below: number) => {
    const { score, over } = before(below).run(1, NO_INPUT);
    return [score, over];
  };
  assert.deepEqual(outcome(0), [1, false]);
  assert.deepEqual(outcome(35), [0, "lost"]);
  assert.deepEqual(outcome(-35), [0, "lost"]);
});

test("the top of the field is harmless, but no way over a pillar", () => {
  const match = new Match(flap, 1);
  assert.equal(match.run(2, tap("up")).over, false);
  const { score, over } = match.run(3, tap("up"));
  assert.deepEqual([score, over], [0, "lost"]);
});

test("gaps narrow, come faster and later move, and stay on the field", () => {
  const match = new Match(flap, 1);
  const { state } = match;
  const laidAt = new Map<Gate, number>();
  const ticksAt: number[] = [];
  while (state.level <= TOP_LEVEL && !state.over) {
    const { level } = state;
    match.tick(keysFor(state, 0));
    ticksAt[level] = (ticksAt[level] ?? 0) + 1;
    for (const gate of state.gates) if (!laidAt.has(gate)) laidAt.set(gate, level);
  }
  const gates = [...laidAt.keys()];
  assert.equal(state.score, TOP_LEVEL * GATES_PER_LEVEL);
  assert.deepEqual([gates[0]?.gap, gates.at(-1)?.gap], [72, 50]);
  assert.ok(Number(ticksAt[TOP_LEVEL]) < 0.8 * Number(ticksAt[2]));
  const moving = gates.filter((gate) => middleOf(gate, 0) !== middleOf(gate, 50));
  assert.ok(moving.length > 10 && moving.every((gate) => Number(laidAt.get(gate)) >= SWAY_LEVEL));
  assert.ok(gates.every(({ middle, gap, sway }) => Math.abs(middle - GROUND / 2) + gap / 2 + sway < GROUND / 2));
});

test("every course can be passed up to the top level, with seven flaps a second at most", () => {
  for (let seed = 0; seed < 30; seed++) {
    const match = new Match(flap, seed);
    const { state } = match;
    while (state.level <= TOP_LEVEL + 1) {
      const rested = state.ticks - (state.flappedAt ?? -9) >= 9;
      match.tick(rested ? keysFor(state, seed % 2 ? 2 : -2) : NO_INPUT);
      assert.equal(state.over, false, `seed ${seed}`);
    }
  }
});

test("Tail flies for minutes and loses in the end, where random presses last seconds", () => {
  assertTailLasts(flap, 120);
});
