import assert from "node:assert/strict";
import { test } from "node:test";
import { contest, staged } from "../../../tests/trials.ts";
import { hold, NO_INPUT, tap } from "../game.ts";
import { pick } from "../random.ts";
import blocks, {
  type Blocks,
  CLEAR_TICKS,
  cellsOf,
  type Kind,
  LOCK_DELAY,
  LOCK_RESETS,
  type Piece,
  REPEAT_DELAY,
  REPEAT_EVERY,
  ROWS,
} from "./blocks.ts";

/** The rows are drawn from the top down to the floor. */
function withPiece(kind: Kind, place: Partial<Piece> = {}, rows: string[] = [], changes: Partial<Blocks> = {}) {
  const match = staged(blocks, { piece: { kind, x: 4, y: 10, turn: 0, ...place }, ...changes });
  for (const [y, row] of rows.toReversed().entries())
    match.state.well[y] = [...row].map((cell) => (cell === "#" ? "L" : null));
  return match;
}
const filled = ({ well }: Blocks) => well.flat().filter(Boolean).length;
const covered = ({ piece }: Blocks) => cellsOf(piece).map(String).sort().join(" ");

test("every seven pieces are one of each, and the next one shown is the one that comes", () => {
  const match = staged(blocks, {});
  const kinds = Array.from({ length: 28 }, () => {
    const [kind, next] = [match.state.piece.kind, match.state.queue[0]];
    match.tick(tap("space"));
    for (const row of match.state.well) row.fill(null);
    assert.equal(match.state.piece.kind, next);
    return kind;
  });
  for (const at of [0, 7, 14, 21])
    assert.equal(
      kinds
        .slice(at, at + 7)
        .sort()
        .join(""),
      "IJLOSTZ",
    );
  assert.notDeepEqual(kinds.slice(0, 7), kinds.slice(7, 14));
});

test("a turn is clockwise, four come full circle, and the square stays put", () => {
  for (const [kind, turned] of [
    ["T", "4,10 4,11 4,9 5,10"],
    ["I", "5,10 5,11 5,8 5,9"],
    ["O", "4,10 4,11 5,10 5,11"],
  ] as const) {
    const match = withPiece(kind);
    const before = covered(match.state);
    match.tick(tap("up"));
    assert.equal(covered(match.state), turned);
    match.tick({ ...NO_INPUT, pressed: ["up", "up", "up"] });
    assert.equal(covered(match.state), before);
  }
});

test("a turn kicks off a wall or the floor, and fails in a shaft", () => {
  for (const [match, after] of [
    [withPiece("T", { x: 0, turn: 1 }), "0,10 1,10 1,9 2,10"],
    [withPiece("T", { y: 0 }), "3,0 3,1 3,2 4,1"],
    [withPiece("I", { x: 0, y: 2, turn: 1 }, Array(8).fill(".########.")), "0,0 0,1 0,2 0,3"],
  ] as const) {
    match.tick(tap("up"));
    assert.equal(covered(match.state), after);
  }
});

test("a held arrow moves once, waits, and repeats as far as the wall", () => {
  const match = withPiece("T");
  match.tick(tap("left"));
  assert.equal(match.run((REPEAT_DELAY - 1) / 60, hold("left")).piece.x, 3);
  assert.equal(match.run(1 / 60, hold("left")).piece.x, 2);
  assert.equal(match.run(REPEAT_EVERY / 60, hold("left")).piece.x, 1);
  assert.equal(match.run(0.5, hold("left")).piece.x, 1);
});

test("a soft drop pays one a row, and a hard drop pays two and locks", () => {
  const match = withPiece("T");
  assert.deepEqual([match.run(8 / 60, hold("down")).piece.y, match.state.score], [6, 4]);
  match.tick(tap("space"));
  assert.deepEqual([match.state.score, match.state.well[0]?.join("")], [16, "TTT"]);
});

test("a grounded piece locks after a delay, which moves put back only so often", () => {
  const still = withPiece("T", { y: 0 });
  assert.equal(filled(still.run((LOCK_DELAY - 1) / 60, NO_INPUT)), 0);
  assert.equal(filled(still.run(1 / 60, NO_INPUT)), 4);
  const busy = withPiece("T", { y: 0 });
  while (!filled(busy.state) && busy.ticks < 999)
    busy.tick(busy.ticks % 10 === 9 ? tap(busy.state.piece.x === 4 ? "left" : "right") : NO_INPUT);
  assert.equal(busy.ticks, 10 * LOCK_RESETS + LOCK_DELAY - 1);
});

test("full rows vanish, pay by their number and the level, and every tenth raises it", () => {
  for (const [index, pay] of [100, 300, 500, 800].entries()) {
    const match = withPiece("I", { x: 0, y: 2, turn: 1 }, Array(index + 1).fill(".#########"), { level: 2, lines: 17 });
    match.tick(tap("space"));
    const state = match.run(CLEAR_TICKS / 60, NO_INPUT);
    assert.deepEqual([state.score, state.level, filled(state)], [2 * pay, index < 2 ? 2 : 3, 3 - index]);
    assert.equal(state.well[0]?.[0], index < 3 ? "I" : null);
  }
});

test("pieces fall faster at each level", () => {
  const fallen = [1, 3, 5, 7].map((level) => 10 - withPiece("T", {}, [], { level }).run(1.05, NO_INPUT).piece.y);
  assert.deepEqual(fallen, [1, 1, 2, 5]);
});

test("it ends when the next piece has no room, as it does for a player who does nothing", () => {
  const match = withPiece("O", { y: ROWS - 2 }, Array(ROWS - 2).fill("....##...."));
  match.tick(tap("space"));
  assert.equal(match.state.over, "lost");
  assert.equal(staged(blocks, {}).run(300, NO_INPUT).over, "lost");
});

test("Tail clears rows where an idle or a random player cannot", () => {
  for (const seed of [1, 2, 3]) {
    const { pilot, idle, blind } = contest(blocks, seed, 45, (random) =>
      tap(pick(random, ["left", "right", "up", "space"])),
    );
    assert.ok(!pilot.over && pilot.lines >= 15 && idle.lines < 3 && blind.lines < 3, `seed ${seed}: ${pilot.lines}`);
  }
});
