import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTailLasts, Match } from "../../../tests/trials.ts";
import { hold, NO_INPUT, TICKS_PER_SECOND, tap } from "../game.ts";
import rhythm, { BEAT, flies, keysFor, type Piece, ROOF, STAGE_BEATS, STAIR, TOP_LEVEL } from "./rhythm.ts";

const piece = (kind: Piece["kind"], from: number, to: number, bottom: number, top: number) => ({
  kind,
  from,
  to,
  bottom,
  top,
});

/** A course of these pieces alone, from this beat on. */
function course(pieces: Piece[], beat = 0) {
  const match = new Match(rhythm, 1);
  Object.assign(match.state, { pieces, distance: beat * BEAT, laid: { beat: 9999, height: 0 } });
  match.state.level += Math.floor(beat / STAGE_BEATS);
  return match;
}

function jumpOver(...pieces: Piece[]) {
  const match = course(pieces);
  match.tick(tap("space"));
  return match.run(0.8, NO_INPUT);
}

test("a jump is half a turn, and lands just before the next beat at every tempo", () => {
  for (let stage = 0; stage < TOP_LEVEL; stage++) {
    const match = course([], stage * STAGE_BEATS);
    for (match.tick(tap("space")); !match.state.grounded; ) match.tick(NO_INPUT);
    const length = match.state.distance / BEAT - stage * STAGE_BEATS;
    assert.ok(length > 0.9 && length <= 1, `${length}`);
    assert.ok(Math.abs(match.run(0.3, NO_INPUT).turn - Math.PI) < 0.01);
  }
});

test("a held key jumps again, and so does a press just before landing", () => {
  assert.ok(course([]).run(0.7, hold("up")).height > 20);
  const match = course([]);
  for (let tick = 0; tick < 42; tick++) match.tick(tick === 0 || tick === 26 ? tap("space") : NO_INPUT);
  assert.ok(match.state.height > 20);
});

test("spikes must be jumped, and fangs must not", () => {
  const [spikes, fangs] = [piece("spikes", 15, 45, 0, 10), piece("fangs", 22, 42, 30, 40)];
  assert.deepEqual([course([spikes]).run(1, NO_INPUT).over, jumpOver(spikes).over], ["lost", false]);
  assert.deepEqual([course([fangs]).run(1, NO_INPUT).over, jumpOver(fangs).over], [false, "lost"]);
});

test("a platform carries the cube, and its side stops it", () => {
  const platform = piece("block", 42, 200, 0, STAIR);
  assert.equal(jumpOver(platform).height, STAIR);
  assert.equal(course([platform]).run(1, NO_INPUT).over, "lost");
});

test("a pad throws the cube over a tower that no jump clears", () => {
  const tower = piece("block", 38, 58, 0, 3 * STAIR);
  assert.equal(jumpOver(tower).over, "lost");
  assert.equal(course([piece("pad", 0, 16, 0, 0), tower]).run(1, NO_INPUT).over, false);
});

test("past a portal the ship climbs while space is held, and the next portal starts a level", () => {
  const match = course([], 28);
  assert.equal(match.run(2.5, hold("space")).height, ROOF - 14);
  assert.equal(match.run(2.5, NO_INPUT).height, 0);
  const { level, distance } = match.run(3.2, NO_INPUT);
  assert.deepEqual([level, flies(distance)], [2, false]);
});

test("the tempo rises from 120 to 200 beats a minute, and a beat scores one", () => {
  const tempo = (level: number) => {
    const first = (level - 1) * STAGE_BEATS;
    const match = course([], first);
    while (match.state.score < first + 40) match.tick(NO_INPUT);
    return Math.round((40 * 60 * TICKS_PER_SECOND) / match.ticks);
  };
  assert.deepEqual([1, 2, TOP_LEVEL, TOP_LEVEL + 3].map(tempo), [120, 130, 200, 200]);
});

test("with no keys it ends, after two seconds of grace", () => {
  const match = new Match(rhythm, 1);
  assert.equal(match.run(2, NO_INPUT).over, false);
  assert.equal(match.run(20, NO_INPUT).over, "lost");
});

test("every course can be passed up to the top tempo, three ticks off the beat and steering ten times a second", () => {
  const met = new Set<string>();
  for (let seed = 0; seed < 24; seed++) {
    const match = new Match(rhythm, seed);
    const { state } = match;
    for (let keys = NO_INPUT; state.level <= TOP_LEVEL; ) {
      if (!flies(state.distance) || state.ticks % 6 === 0) keys = keysFor(state, 3 * (seed % 3) - 3);
      match.tick(keys);
      assert.equal(state.over, false, `seed ${seed}`);
      if (state.ticks % 60 > 0) continue;
      for (const { kind } of state.pieces) met.add(kind);
      assert.ok(state.pieces.every(({ kind, from }) => kind !== "cue" || from % BEAT === 0));
    }
  }
  assert.deepEqual([...met].sort(), ["block", "cue", "fangs", "pad", "spikes"]);
});

test("Tail plays for minutes and loses in the end, where random presses last seconds", () => {
  assertTailLasts(rhythm, 120);
});
