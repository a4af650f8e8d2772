import assert from "node:assert/strict";
import { test } from "node:test";
import { contest, Match, staged } from "../../../tests/trials.ts";
import { hold, NO_INPUT, tap, WIDTH } from "../game.ts";
import { between, pick, seeded } from "../random.ts";
import bricks, { ballSpeed, halfPaddle, LAYOUTS, PADDLE_Y, type State, TOP_SPEED, wall } from "./bricks.ts";

const brick = (x: number, y: number, hitsLeft = 1) => ({ x, y, width: 26, height: 9, row: 0, hitsLeft });
const ball = (x: number, y: number, angle: number) => ({ x, y, dx: Math.sin(angle), dy: -Math.cos(angle) });
const falling = (x: number, y = 155) => ball(x, y, Math.PI);
const setUp = (changes: Partial<State>, seed = 1) =>
  staged(bricks, { x: 160, timers: { serve: 0, wide: 0, slow: 0, recoil: 0 }, ...changes }, seed);

test("the ball rides the paddle until space serves it, or a short wait does", () => {
  const served = new Match(bricks, 1);
  const { x, balls } = served.run(1, hold("left"));
  assert.deepEqual([x, balls[0]?.x], [24, 24]);
  served.tick(tap("space"));
  assert.ok(Number(served.run(0.3, NO_INPUT).balls[0]?.y) < 140);
  assert.ok(Number(new Match(bricks, 1).run(3, NO_INPUT).balls[0]?.y) < 140);
});

test("where the ball meets the paddle aims it, never flat and never straight up", () => {
  const aims = [-26, -12, 0, 12, 26].map((off) => {
    const [{ dx, dy } = falling(0)] = setUp({ balls: [falling(160 + off)] }).run(0.2, NO_INPUT).balls;
    assert.ok(dy < -0.45 && Math.abs(dx) > 0.09);
    return Math.round(2.5 * dx);
  });
  assert.deepEqual(aims.map(String), ["-2", "-1", "0", "1", "2"]);
});

test("a brick turns the ball back from the face that it strikes", () => {
  const after = (start: ReturnType<typeof ball>) =>
    setUp({ balls: [start], bricks: [brick(100, 50), brick(0, 0)] })
      .run(0.1, NO_INPUT)
      .balls.flatMap(({ dx, dy }) => [Math.sign(dx), Math.sign(dy)]);
  assert.deepEqual(after(ball(110, 65, 0.5)), [1, 1]);
  assert.deepEqual(after(ball(95, 56, 1)), [-1, -1]);
});

test("a tough brick takes several hits, and each scores", () => {
  const match = setUp({ bricks: [brick(100, 50, 3), brick(0, 0)] });
  const left = [1, 2, 3].map(() => {
    match.state.balls = [ball(110, 65, 0)];
    return match.run(0.1, NO_INPUT).bricks.length;
  });
  assert.deepEqual([left, match.state.score], [[2, 2, 1], 30]);
});

test("at top speed the ball passes through neither a brick nor the paddle", () => {
  const random = seeded(7);
  for (let trial = 0; trial < 200; trial++) {
    const [angle, way] = [between(random, -1.08, 1.08), between(random, 10, 25)];
    const aimedAt = (x: number, y: number, turn: number) => [
      ball(x - way * Math.sin(turn), y + way * Math.cos(turn), turn),
    ];
    const balls = aimedAt(between(random, 100, 126), 59, angle);
    const up = setUp({ level: 30, balls, bricks: [brick(100, 50, 3)] }).run(0.1, NO_INPUT);
    const down = setUp({ level: 30, balls: aimedAt(between(random, 147, 173), PADDLE_Y, angle + Math.PI) });
    assert.deepEqual([ballSpeed(up), up.score, down.run(0.1, NO_INPUT).rally], [TOP_SPEED, 10, 1]);
  }
});

test("a ball dropped dead centre on a paddle at rest does not bounce for ever", () => {
  for (let seed = 1; seed <= 20; seed++) {
    const { lives, level } = setUp({ balls: [falling(160)], bricks: [brick(7, 20)] }, seed).run(30, NO_INPUT);
    assert.ok(lives < 3 || level > 1);
  }
});

test("a caught drop widens, slows, splits or adds a life, and a missed one does nothing", () => {
  const given = (gift: State["drops"][number]["gift"], x = 160) =>
    setUp({ balls: [ball(20, 150, 0)], drops: [{ x, y: 158, gift }] }).run(0.5, NO_INPUT);
  const plain = given("life", 20);
  assert.deepEqual([plain.lives, plain.drops, given("life").lives, given("split").balls.length], [3, [], 4, 3]);
  assert.ok(halfPaddle(given("wide")) > halfPaddle(plain) && ballSpeed(given("slow")) < ballSpeed(plain));
});

test("only the last ball costs a life, and the last life ends the game", () => {
  assert.equal(setUp({ balls: [falling(20), falling(20, 100)] }).run(0.4, NO_INPUT).lives, 3);
  const { lives, timers } = setUp({ balls: [falling(20)] }).run(0.4, NO_INPUT);
  assert.ok(lives === 2 && timers.serve > 0);
  assert.equal(setUp({ balls: [falling(20)], lives: 1 }).run(0.4, NO_INPUT).over, "lost");
});

test("a cleared wall brings the next, a faster ball and a narrower paddle", () => {
  const first = setUp({}).state;
  const next = setUp({ balls: [ball(110, 65, 0)], bricks: [brick(100, 50)] }).run(0.1, NO_INPUT);
  assert.deepEqual([next.level, next.score, next.bricks], [2, 110, wall(2)]);
  assert.ok(ballSpeed(next) > ballSpeed(first) && halfPaddle(next) < halfPaddle(first));
});

test("the layouts differ, fit the field and come round tougher", () => {
  const walls = LAYOUTS.map((_, index) => wall(index + 1));
  assert.equal(new Set(walls.map((one) => JSON.stringify(one))).size, 6);
  assert.ok(walls.flat().every(({ x, width, hitsLeft }) => x + width < WIDTH && hitsLeft >= 1));
  assert.ok(wall(LAYOUTS.length + 1).every(({ hitsLeft }) => hitsLeft >= 2));
});

test("the autopilot clears walls, where chance and idleness do not", () => {
  for (const seed of [1, 2, 3, 4]) {
    const { pilot, idle, blind } = contest(bricks, seed, 180, (random) =>
      tap(pick(random, ["left", "right", "space"])),
    );
    assert.ok(!pilot.over && pilot.level >= 3, `seed ${seed}: wall ${pilot.level}`);
    assert.ok([idle, blind].every(({ over, level }) => over && level === 1));
  }
});

test("the autopilot loses in the end", () => {
  assert.equal(staged(bricks, { level: 14 }).run(300).over, "lost");
});
