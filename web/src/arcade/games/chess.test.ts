import assert from "node:assert/strict";
import { test } from "node:test";
import { DEFAULT_POSITION, type Square } from "chess.js";
import { contest, type Match, staged } from "../../../tests/trials.ts";
import { hold, type Key, NO_INPUT, tap } from "../game.ts";
import { DIRECTIONS } from "../geometry.ts";
import { pick, seeded } from "../random.ts";
import { SLIDE_TICKS } from "./chess/draw.ts";
import { FAMOUS } from "./chess/famous.ts";
import { searchFrom, think } from "./chess/search.ts";
import chess, { type ChessGame, play, RESULT_TICKS, setUp } from "./chess.ts";

const at = (fen: string, level = 1) => staged(chess, { ...setUp(fen), level });
const press = (match: Match<ChessGame>, ...pressed: Key[]) => match.tick({ ...NO_INPUT, pressed });
const afterResult = (match: Match<ChessGame>) => match.run(RESULT_TICKS / 60, NO_INPUT);

function click(match: Match<ChessGame>, ...squares: Square[]): ChessGame {
  for (const square of squares) {
    match.state.cursor = square;
    press(match, "space");
  }
  return match.state;
}

function choice(fen: string, level: number, seed = 1): string {
  const [search, random] = [searchFrom(fen, level), seeded(seed)];
  for (;;) {
    const move = think(search, [], random);
    if (move) return move;
  }
}

for (const famous of FAMOUS) {
  test(`Tail replays ${famous.white} against ${famous.black} to its mate, within its 90 seconds`, () => {
    const state = staged(chess, { famous, ...setUp(DEFAULT_POSITION, famous) }).run(90);
    assert.deepEqual(state.moves, famous.moves);
    assert.deepEqual([state.result, state.over], [famous.black === "Fischer" ? "0–1" : "1–0", "won"]);
  });
}

test("Tail gets on with a replay where an idle or a random player cannot", () => {
  for (const seed of [1, 2, 3]) {
    const { pilot, idle, blind } = contest(chess, seed, 15, (random) => tap(pick(random, [...DIRECTIONS, "space"])));
    assert.ok(pilot.moves.length > 6 && idle.moves.length === 0 && blind.moves.length < 3);
  }
});

test("it waits for a person, who moves with arrows and space, and Tail answers", () => {
  const match = staged(chess, {});
  assert.deepEqual(match.run(10, NO_INPUT).moves, []);
  press(match, "space", "up", "up", "space");
  assert.equal(click(match, "e7").held, null);
  const { moves, turn } = match.run(1, NO_INPUT);
  assert.deepEqual([moves[0], moves.length, turn], ["e4", 2, "w"]);
});

test("a held arrow repeats as far as the edge", () => {
  const match = staged(chess, {});
  match.tick(tap("up"));
  assert.equal(match.run(0.2, hold("up")).cursor, "e3");
  assert.equal(match.run(1, hold("up")).cursor, "e8");
});

test("space lets go on a square out of reach, and a pinned man cannot be lifted", () => {
  const state = click(staged(chess, {}), "e2", "e5");
  assert.deepEqual([state.held, state.moves], [null, []]);
  assert.equal(click(staged(chess, {}), "e2", "g1").held?.from, "g1");
  assert.equal(click(at("4r1k1/8/8/8/8/8/4N3/4K3 w - - 0 1"), "e2").held, null);
});

test("the king castles, but not through check", () => {
  const fen = "3r2k1/8/8/8/8/8/8/R3K2R w KQ - 0 1";
  assert.deepEqual(click(at(fen), "e1", "g1").moves, ["O-O"]);
  assert.deepEqual(click(at(fen), "e1", "c1").moves, []);
});

test("a pawn takes en passant, and scores", () => {
  const state = click(at("4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 2", 2), "e5", "d6");
  assert.deepEqual([state.moves, state.men.length, state.score], [["exd6"], 3, 20]);
});

test("a promotion asks which piece", () => {
  for (const [downs, piece] of [..."QRBN"].entries()) {
    const match = at("8/P6p/7k/8/8/8/8/4K3 w - - 0 1");
    assert.deepEqual(click(match, "a7", "a8").moves, []);
    press(match, ...Array<Key>(downs).fill("down"), "space");
    assert.deepEqual(match.state.moves, [`a8=${piece}`]);
  }
});

test("a mate brings a fresh board at the next level, and the fifth wins", () => {
  const [first, fifth] = [1, 5].map((level) => {
    const match = at("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", level);
    click(match, "a1", "a8");
    return afterResult(match);
  });
  assert.deepEqual([first?.level, first?.score, first?.fen, first?.over], [2, 1000, DEFAULT_POSITION, false]);
  assert.deepEqual([fifth?.score, fifth?.over], [5000, "won"]);
});

test("Tail mates when it can, which ends the match", () => {
  const match = staged(chess, {});
  for (const move of ["f3", "e5", "g4"]) play(match.state, move);
  const { moves, score, over } = match.run(5, NO_INPUT);
  assert.deepEqual([moves.at(-1), score, over], ["Qh4#", 0, "lost"]);
});

for (const [draw, fen, moves] of [
  ["stalemate", "7k/8/8/6Q1/8/8/8/K7 w - - 0 1", "Qg6"],
  ["too little to mate with", "7k/8/8/8/8/8/1p6/KN6 w - - 0 1", "Kxb2"],
  ["fifty moves", "7k/8/8/8/8/8/8/KR6 w - - 99 80", "Rb2"],
  ["a third repetition", DEFAULT_POSITION, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8"],
] as const) {
  test(`${draw} is a draw`, () => {
    const match = at(fen);
    for (const move of moves.split(" ")) {
      assert.equal(match.state.result, null);
      play(match.state, move);
    }
    const ended = afterResult(match);
    assert.deepEqual([ended.over, ended.moves.join(" ")], ["drawn", moves]);
  });
}

test("Tail sees more at higher levels", () => {
  const guardedPawn = "3q2k1/5ppp/8/8/3P4/4P3/5PPP/6K1 b - - 0 1";
  assert.equal(choice(guardedPawn, 1), "Qxd4");
  assert.notEqual(choice(guardedPawn, 2), "Qxd4");
  const backRank = "2r3k1/5ppp/8/8/8/2N5/5PPP/4R1K1 b - - 0 1";
  assert.equal(choice(backRank, 2), "Rxc3");
  assert.notEqual(choice(backRank, 3), "Rxc3");
});

test("the search is spread over ticks", () => {
  const match = at(DEFAULT_POSITION, 5);
  click(match, "e2", "e4");
  const { search, moves } = match.run((SLIDE_TICKS + 2) / 60, NO_INPUT);
  assert.ok(moves.length === 1 && search && search.root.replies.length > 0 && search.root.replies.length < 20);
});
