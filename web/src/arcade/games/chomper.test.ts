import assert from "node:assert/strict";
import { test } from "node:test";
import { contest, staged } from "../../../tests/trials.ts";
import { NO_INPUT, tap } from "../game.ts";
import { DIRECTIONS, type Direction } from "../geometry.ts";
import { pick } from "../random.ts";
import { PAUSE } from "./chomper/draw.ts";
import { beside, cellAt, inDen, isCorridor, placeOf, START, stepsFrom, TILES } from "./chomper/maze.ts";
import chomper, { aimOf, type Bug, bugSpeed, type Chomper, frightTicks, scattering, tailSpeed } from "./chomper.ts";

const walker = (x: number, y: number, heading: Direction) => ({ cell: cellAt(x, y), heading, along: 0 });
const bug = (x: number, y: number, heading: Direction, mood: Bug["mood"] = "hunting"): Bug => ({
  ...walker(x, y, heading),
  mood,
  wait: 0,
});
const from = (x: number, y: number, heading: Direction, changes: Partial<Chomper> = {}) =>
  staged(chomper, {
    tail: walker(x, y, heading),
    wish: heading,
    bugs: [],
    pause: { ticks: 0, cause: "ready" },
    ...changes,
  });

test("every corridor can be reached, and none is a dead end", () => {
  const reached = stepsFrom([START], isCorridor);
  for (const cell of [...TILES.keys()].filter(isCorridor)) {
    assert.ok(
      reached.has(cell) && DIRECTIONS.filter((way) => isCorridor(beside(cell, way))).length >= 2,
      `${placeOf(cell)}`,
    );
  }
});

test("nothing moves in the first moments", () => {
  const match = staged(chomper, {});
  const before = structuredClone([match.state.tail, match.state.bugs]);
  match.run(PAUSE / 60, NO_INPUT);
  assert.deepEqual([match.state.tail, match.state.bugs], before);
});

test("Tail eats as far as a wall, and cannot enter the den", () => {
  const { tail, score } = from(1, 1, "right").run(2, NO_INPUT);
  assert.deepEqual([placeOf(tail.cell), score], [[7, 1], 70]);
  assert.deepEqual(placeOf(from(15, 5, "down").run(1, NO_INPUT).tail.cell), [15, 5]);
});

test("a turn waits for its opening, is still taken a little late, and back is at once", () => {
  for (const [x, along, key, end] of [
    [2, 0, "down", [5, 3]],
    [5, 0.2, "down", [5, 3]],
    [3, 0.6, "left", [1, 1]],
  ] as const) {
    const match = from(x, 1, "right");
    match.state.tail.along = along;
    match.tick(tap(key));
    assert.deepEqual(placeOf(match.run(2, NO_INPUT).tail.cell), end);
  }
});

test("the tunnel leads to the far side, and slows a bug", () => {
  assert.deepEqual(placeOf(from(2, 7, "left").run(2, NO_INPUT).tail.cell), [27, 7]);
  const { bugs } = from(1, 1, "up", { bugs: [bug(1, 7, "left"), bug(4, 15, "left")] }).run(0.1, NO_INPUT);
  assert.ok((bugs[0] as Bug).along < 0.7 * (bugs[1] as Bug).along);
});

test("the four bugs aim at four places, and at four corners when they scatter", () => {
  const bugs = [bug(9, 15, "left"), bug(1, 1, "left"), bug(1, 1, "left"), bug(13, 15, "left")];
  const { state } = from(15, 15, "right", { bugs, clock: 600 });
  const aims = () => bugs.map((_, index) => aimOf(state, index).join());
  assert.deepEqual(aims(), ["15,15", "19,15", "25,15", "0,18"]);
  bugs[3] = bug(1, 1, "left");
  assert.equal(aims()[3], "15,15");
  state.clock = 0;
  assert.deepEqual(aims(), ["31,-2", "0,-2", "31,18", "0,18"]);
});

test("bugs turn back when the chase begins, and in the end never scatter", () => {
  const match = from(1, 1, "up", { bugs: [{ ...bug(10, 15, "left"), along: 0.5 }], clock: 7 * 60 - 1 });
  match.tick(NO_INPUT);
  assert.equal(match.state.bugs[0]?.heading, "right");
  assert.deepEqual(
    [28, 40, 109].map((seconds) => scattering({ ...match.state, clock: 60 * seconds })),
    [true, false, false],
  );
});

test("a power pellet makes bugs edible for a while, each worth twice the last", () => {
  const match = from(1, 3, "up", { bugs: [bug(1, 3, "down"), bug(1, 3, "down"), bug(29, 15, "up")] });
  match.tick(NO_INPUT);
  assert.deepEqual([match.state.score, ...match.state.bugs.map(({ mood }) => mood)], [650, "eaten", "eaten", "scared"]);
  match.state.fright = 1;
  match.tick(NO_INPUT);
  assert.equal(match.state.bugs[2]?.mood, "hunting");
});

test("an eaten bug goes home and comes out to hunt again", () => {
  const eaten = bug(1, 15, "right", "eaten");
  const match = from(29, 1, "up", { bugs: [eaten] });
  while (eaten.mood === "eaten" && match.ticks < 600) match.tick(NO_INPUT);
  assert.ok(inDen(eaten.cell));
  match.run(2, NO_INPUT);
  assert.ok(eaten.mood === "hunting" && isCorridor(eaten.cell));
});

test("a bug takes a life, even across the tunnel's ends, and eaten pellets stay eaten", () => {
  const state = from(3, 7, "left", { bugs: [bug(29, 7, "right")] }).run(2.5, NO_INPUT);
  assert.deepEqual([state.lives, state.tail.cell, state.pellets[cellAt(3, 7)]], [2, START, false]);
  const idle = staged(chomper, {}).run(180, NO_INPUT);
  assert.deepEqual([idle.lives, idle.over], [0, "lost"]);
});

test("the last pellet brings a harder level, and 10,000 points a life", () => {
  const pellets = TILES.map((_, cell) => cell === cellAt(2, 1));
  const state = from(1, 1, "right", { pellets, score: 9990 }).run(2, NO_INPUT);
  assert.deepEqual([state.level, state.lives, state.pellets], [2, 4, staged(chomper, {}).state.pellets]);
  assert.ok(bugSpeed(2) / tailSpeed(2) > bugSpeed(1) / tailSpeed(1) && frightTicks(2) < frightTicks(1));
});

test("Tail outscores an idle and a random player by far", () => {
  for (const seed of [1, 2, 3]) {
    const { pilot, idle, blind } = contest(chomper, seed, 90, (random) => tap(pick(random, DIRECTIONS)));
    assert.ok(
      !pilot.over && pilot.score > 2500 && idle.score < 1500 && blind.score < 1500,
      `${pilot.score}, ${blind.score}`,
    );
  }
});
