import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTailLasts, Match } from "../../../tests/trials.ts";
import { hold, type Input, NO_INPUT, tap } from "../game.ts";
import runner, { HURDLES, type Kind, keysFor, LEVEL_TICKS, speedAt, TOP_LEVEL } from "./runner.ts";

/** The heights of one jump, with `keys` held for some ticks after the press. */
function jump(keys: Input, ticks: number): number[] {
  const match = new Match(runner, 1);
  const lifts = [];
  for (match.tick(tap("space")); match.state.lift > 0; match.tick(lifts.length < ticks ? keys : NO_INPUT)) {
    lifts.push(match.state.lift);
  }
  return lifts;
}

/** Whether `keys` get past one hurdle that is some ticks away. */
function clears(kind: Kind, ticksAway: number, first: Input, keys: Input): boolean {
  const match = new Match(runner, 1);
  match.state.hurdles = [
    { kind, at: ticksAway * speedAt(0) },
    { kind, at: 9999 },
  ];
  match.tick(first);
  return !match.run(1.5, keys).over;
}

test("a longer press jumps higher, and every short one gives the same hop", () => {
  const peak = (ticks: number) => Math.max(...jump(hold("space"), ticks));
  assert.equal(peak(1), peak(4));
  assert.ok(peak(4) < peak(9) && peak(9) < peak(30));
  assert.ok(peak(30) > 1.7 * peak(1));
});

test("down in the air lands sooner", () => {
  assert.ok(jump(hold("space", "down"), 99).length < jump(hold("space"), 99).length / 2);
});

test("a press just before landing is kept, and one in mid-air does nothing", () => {
  const airTime = jump(NO_INPUT, 0).length;
  for (const [early, jumpsAgain] of [
    [4, true],
    [15, false],
  ] as const) {
    const match = new Match(runner, 1);
    for (let tick = 0; tick < airTime + 5; tick++) {
      match.tick(tick === 0 || tick === airTime - early ? tap("up") : NO_INPUT);
    }
    assert.equal(match.state.lift > 0, jumpsAgain);
  }
});

test("every hurdle ends a run that ignores it", () => {
  for (const kind of Object.keys(HURDLES) as Kind[]) assert.ok(!clears(kind, 20, NO_INPUT, NO_INPUT), kind);
});

test("ducking passes bugs but no crate, and no jump passes a swarm", () => {
  assert.ok(clears("bug", 20, NO_INPUT, hold("down")) && clears("swarm", 20, NO_INPUT, hold("down")));
  assert.ok(!clears("crate", 20, NO_INPUT, hold("down")));
  for (let away = 5; away < 45; away++) assert.ok(!clears("swarm", away, tap("space"), hold("space")));
});

test("a wall takes a leap, and a window a hop", () => {
  assert.ok(clears("wall", 22, tap("space"), hold("space")) && !clears("wall", 13, tap("space"), NO_INPUT));
  assert.ok(clears("window", 13, tap("space"), NO_INPUT) && !clears("window", 22, tap("space"), hold("space")));
});

test("with no keys it ends, after two seconds of grace", () => {
  const match = new Match(runner, 1);
  assert.equal(match.run(2, NO_INPUT).over, false);
  assert.equal(match.run(5, NO_INPUT).over, "lost");
});

test("every course can be passed up to the top speed, even five ticks early or late", () => {
  const met = new Set<Kind>();
  for (let seed = 0; seed < 24; seed++) {
    const match = new Match(runner, seed);
    const { state } = match;
    while (state.level <= TOP_LEVEL) {
      match.tick(keysFor(state, seed % 2 ? 5 : -5));
      assert.equal(state.over, false, `seed ${seed}`);
      const kind = state.hurdles.at(-1)?.kind ?? "crate";
      assert.ok(HURDLES[kind].level <= state.level);
      met.add(kind);
    }
  }
  assert.equal(met.size, Object.keys(HURDLES).length);
});

test("the run gets faster up to the top level", () => {
  const gained = (level: number) => {
    const match = new Match(runner, 1);
    match.state.ticks = (level - 1) * LEVEL_TICKS;
    return match.run(1, NO_INPUT).score;
  };
  assert.ok(gained(1) < gained(5) && 2 * gained(1) < gained(TOP_LEVEL));
  assert.equal(gained(TOP_LEVEL), gained(TOP_LEVEL + 5));
});

test("Tail runs for minutes and loses in the end, where random presses last seconds", () => {
  assertTailLasts(runner, 150);
});
