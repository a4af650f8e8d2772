import assert from "node:assert/strict";
import { test } from "node:test";
import { contest, Match, staged } from "../../../tests/trials.ts";
import { COMMANDS } from "../commands.ts";
import { NO_INPUT, tap, WIDTH } from "../game.ts";
import { pick } from "../random.ts";
import typing, { FLOOR, multiplier, PER_LEVEL, type State } from "./typing.ts";

const command = (text: string, y: number) => ({ text, x: 20, y, done: 0 });
const keys = (typed: string) => ({ ...NO_INPUT, typed });
const progress = ({ falling }: State) => falling.map(({ done }) => done);
const setUp = (changes: Partial<State> = {}) =>
  staged(typing, {
    falling: [command("git log", 80), command("pwd", 50), command("grep", 20)],
    nextAt: 1e9,
    ...changes,
  });
const after = (typed: string, changes?: Partial<State>) => setUp(changes).run(1 / 60, keys(typed));

test("the first letter locks on to the lowest command that starts with it", () => {
  assert.deepEqual(progress(after("p")), [0, 1, 0]);
  assert.deepEqual(progress(after("git l")), [5, 0, 0]);
});

test("a wrong letter breaks the streak, and keeps the lock and the place", () => {
  const state = after("gip");
  assert.deepEqual([progress(state), state.streak, state.score], [[2, 0, 0], 0, 2]);
  assert.equal(after("z", { streak: 9 }).streak, 0);
});

test("an arrow lets go of the lock, and the space bar does not", () => {
  const match = setUp();
  match.tick(keys("git"));
  match.tick({ ...tap("space"), typed: " " });
  assert.deepEqual(progress(match.state), [4, 0, 0]);
  match.tick(tap("left"));
  match.tick(keys("p"));
  assert.deepEqual(progress(match.state), [0, 1, 0]);
});

test("a finished command goes and scores, whatever Caps Lock or a space after it", () => {
  for (const typed of ["pwd", "PWD", "pwd "]) {
    const { falling, score, streak } = after(typed);
    assert.deepEqual([falling.map(({ text }) => text), score, streak], [["git log", "grep"], 13, 3]);
  }
});

test("a streak multiplies each letter's worth, up to five times", () => {
  assert.deepEqual(
    [14, 15, 999].map((streak) => after("p", { streak }).score),
    [1, 2, 5],
  );
});

test("a landing costs one life and the streak, and takes those close behind with it", () => {
  const falling = () => [command("ls", FLOOR - 7), command("pwd", FLOOR - 24), command("top", 30)];
  const state = setUp({ falling: falling(), streak: 40 }).run(4, NO_INPUT);
  assert.deepEqual([state.lives, multiplier(state), state.falling.map(({ text }) => text)], [2, 1, ["top"]]);
  assert.equal(setUp({ falling: falling(), lives: 1 }).run(1, NO_INPUT).over, "lost");
});

test("later levels bring longer commands, faster", () => {
  assert.equal(after("pwd", { cleared: PER_LEVEL - 1 }).level, 2);
  const [early, late] = [1, 9].map((level) => setUp({ level, falling: [] }).run(1, NO_INPUT).falling[0]);
  assert.ok(early && late && late.text.length > 2 * early.text.length && late.y > 1.5 * early.y);
});

test("commands stay on the field and apart, with first letters of their own", () => {
  for (let level = 1; level <= 20; level++) {
    const { falling } = staged(typing, { level, falling: [] }, level).run(4.5, NO_INPUT);
    assert.equal(new Set(falling.map(({ text }) => text[0])).size, falling.length);
    for (const [place, { text, x, y }] of falling.entries()) {
      assert.ok(x >= 4 && x + 7.2 * text.length <= WIDTH - 4 && y - (falling[place + 1]?.y ?? -99) >= 16, text);
    }
  }
});

test("every command is in plain lower case, and none deletes, overwrites or raises rights", () => {
  assert.equal(new Set(COMMANDS).size, COMMANDS.length);
  for (const text of COMMANDS) {
    assert.match(text, /^[a-z][a-z0-9 .,/|*_-]{1,22}$/);
    assert.doesNotMatch(text, /\b(rm|mv|dd|sudo|kill|chmod|curl|reset|push)\b/);
  }
});

test("Tail types one key at a time, at a human pace, with the odd slip", () => {
  const match = new Match(typing, 1);
  let [strokes, slips, lastAt] = [0, 0, -99];
  while (match.ticks < 7200) {
    const input = typing.pilot(match.state);
    match.tick(input);
    if (!input.typed) continue;
    assert.ok(input.typed.length === 1 && match.ticks - lastAt >= 5);
    [strokes, slips, lastAt] = [strokes + 1, slips + Number(!match.state.lastKey.right), match.ticks];
  }
  assert.ok(slips > 0 && slips < 0.06 * strokes, `${slips} of ${strokes}`);
});

test("the autopilot lasts for minutes, where chance and idleness do not, and loses in the end", () => {
  const letters = [..."abcdefghijklmnopqrstuvwxyz -"];
  for (const seed of [1, 2, 3, 4]) {
    const { pilot, idle, blind } = contest(typing, seed, 150, (random) => keys(pick(random, letters)));
    assert.ok(!pilot.over && pilot.level >= 6, `seed ${seed}: level ${pilot.level}`);
    assert.ok([idle, blind].every(({ over, level }) => over && level < 3));
  }
  assert.equal(new Match(typing, 1).run(600).over, "lost");
});
