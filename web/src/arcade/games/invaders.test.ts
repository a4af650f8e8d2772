import assert from "node:assert/strict";
import { test } from "node:test";
import { contest, Match, staged } from "../../../tests/trials.ts";
import { hold, NO_INPUT, tap } from "../game.ts";
import { pick } from "../random.ts";
import invaders, { bombSpeed, marchSpeed, SHIP_Y, type State } from "./invaders.ts";

const NEVER = 1e9;
const setUp = (changes: Partial<State> = {}) =>
  staged(invaders, { calmUntil: 0, nextBomb: NEVER, nextBonus: NEVER, ...changes });
const bug = (x: number, y: number, kind: 0 | 1 | 2 = 0) => ({ x, y, kind });

test("nothing marches or falls in the first second", () => {
  const match = new Match(invaders, 1);
  const before = structuredClone(match.state.bugs);
  const { bugs, bombs } = match.run(1, NO_INPUT);
  assert.deepEqual([bugs, bombs], [before, []]);
});

test("the ship stops at the edges", () => {
  const match = setUp();
  assert.deepEqual([match.run(3, hold("left")).x, match.run(3, hold("right")).x], [12, 308]);
});

test("a shot takes the first bug in its way, and higher rows are worth more", () => {
  const match = setUp({ bugs: [bug(160, 40, 2), bug(160, 60, 0), bug(20, 40)], calmUntil: NEVER });
  const scores = [1, 2].map(() => {
    match.tick(tap("space"));
    return match.run(1, NO_INPUT).score;
  });
  assert.deepEqual([scores, match.state.bugs], [[10, 40], [bug(20, 40)]]);
});

test("one shot flies at a time, and a slightly early press fires when it can", () => {
  const match = setUp({ shot: { x: 5, y: 20 } });
  match.tick(tap("space"));
  assert.equal(match.state.shot?.x, 5);
  assert.equal(match.run(0.15, NO_INPUT).shot?.x, 160);
});

test("at an edge the formation steps down and turns", () => {
  const { bugs, heading } = setUp({ bugs: [bug(307, 40), bug(200, 57)] }).run(0.2, NO_INPUT);
  assert.deepEqual([heading, bugs.map(({ y }) => y)], [-1, [47, 64]]);
});

test("the formation speeds up as it thins", () => {
  const { state } = setUp();
  const [full = 0, half = 0, last = 0] = [32, 16, 1].map((n) => marchSpeed({ ...state, bugs: state.bugs.slice(0, n) }));
  assert.ok(full < half && half < last && last > 3 * full);
});

test("a shield crumbles from the side that is struck, and in the end lets a bomb through", () => {
  const depths = ({ shields }: State) => shields.filter(({ x }) => x === 124).map(({ y }) => y);
  const shot = setUp({ x: 124 });
  assert.deepEqual(depths(shot.state), [138, 141, 144]);
  assert.deepEqual(depths(shot.run(0.2, hold("space"))), [138]);
  const bombed = setUp({ x: 124 });
  const outcomes = [1, 2, 3].map(() => {
    bombed.state.bombs.push({ x: 124, y: 120, speed: 2 });
    return [depths(bombed.run(0.5, NO_INPUT)), bombed.state.lives].join(" ");
  });
  assert.deepEqual(outcomes, ["144 3", " 3", " 2"]);
});

test("a hit costs one life however many bombs fall, and the last life ends the game", () => {
  const bombs = () => [150, 140].map((y) => ({ x: 160, y, speed: 1 }));
  const hit = setUp({ bombs: bombs() }).run(3, NO_INPUT);
  assert.deepEqual([hit.lives, hit.over], [2, false]);
  assert.equal(setUp({ bombs: bombs(), lives: 1 }).run(1, NO_INPUT).over, "lost");
});

test("bombs come from the front, and leave time to dodge in any wave", () => {
  const { bombs } = setUp({ bugs: [bug(100, 30), bug(100, 120)], level: 40, nextBomb: 0 }).run(1 / 60, NO_INPUT);
  assert.equal(bombs.length, 1);
  assert.ok(bombs.every(({ y, speed }) => y > 120 && (SHIP_Y - 7 - y) / speed > 25));
});

test("bugs eat the shields, and end the game when they land", () => {
  const match = setUp({ bugs: [bug(100, 142)] });
  const before = match.state.shields.length;
  assert.ok(match.run(1, NO_INPUT).shields.length < before - 20);
  assert.equal(match.run(30, NO_INPUT).over, "lost");
});

test("the bonus ship crosses and leaves, or pays when shot", () => {
  const crossing = setUp({ nextBonus: 0 });
  assert.ok(crossing.run(1, NO_INPUT).bonus);
  assert.equal(crossing.run(5, NO_INPUT).bonus, null);
  const { bonus, score } = setUp({ bonus: { x: 50, heading: 1 }, shot: { x: 52, y: 20 } }).run(0.1, NO_INPUT);
  assert.ok(!bonus && score >= 50);
});

test("the next wave starts lower and faster, behind new shields", () => {
  const first = setUp().state;
  const next = setUp({ bugs: [bug(50, 50)], shot: { x: 50, y: 56 }, shields: [] }).run(0.1, NO_INPUT);
  assert.deepEqual([next.level, next.bugs.length, next.shields], [2, 32, first.shields]);
  assert.ok(Number(next.bugs[0]?.y) > Number(first.bugs[0]?.y));
  assert.ok(marchSpeed(next) > marchSpeed(first) && bombSpeed(2, 60) > bombSpeed(1, 60));
});

test("the autopilot clears wave after wave, where chance and idleness do not", () => {
  for (const seed of [1, 2, 3]) {
    const { pilot, idle, blind } = contest(invaders, seed, 90, (random) =>
      hold(pick(random, ["left", "right"]), "space"),
    );
    assert.ok(!pilot.over && pilot.level >= 5, `seed ${seed}: wave ${pilot.level}`);
    assert.ok(idle.over && blind.level < 4);
  }
});

test("the autopilot loses in the end", () => {
  assert.equal(staged(invaders, { level: 18 }).run(180).over, "lost");
});
