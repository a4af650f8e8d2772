import assert from "node:assert/strict";
import { test } from "node:test";
import { seededBelow } from "../../tests/random.ts";
import { differenceOf } from "./difference.ts";
import { codePoints, piecesOf, spelledOut } from "./pieces.ts";

const UNSEEN = [
  ..."\0\b\r\x1b\x7f\x85\xa0\xad\u061c\u115f\u180e\u200b\u200d\u200f\u2028\u202e\u2066\u2800\u3000\u3164",
];
UNSEEN.push("\ufe0f", "\ufeff", "\ud83d", "\u{e0041}", "\u{e0100}", "\ue000");
const PARTS = ["rm", " ", "\n", "\t", "▓", "价", "😀", " ".repeat(20), "\n \n", "\t\t\t\t\t", ...UNSEEN.slice(0, 3)];

function* texts() {
  const random = seededBelow(11);
  for (let round = 0; round < 2000; round++) {
    yield Array.from({ length: random(30) }, () => PARTS[random(PARTS.length)]).join("");
  }
}

test("each character that would not show is named", () => {
  for (const one of UNSEEN) {
    const kinds = piecesOf(`a${one}b`).map(({ kind }) => kind);
    assert.deepEqual(kinds, ["plain", "unprinted", "plain"], codePoints(one));
  }
  assert.equal(codePoints("\u200b".repeat(900)), "U+200B ×900");
  assert.equal(codePoints("\u{e0041}\r"), "U+E0041 U+000D");
  assert.equal(piecesOf(`e${"\u0301".repeat(40)}`)[1]?.kind, "unprinted");
});

test("ordinary code and prose get no marks", () => {
  const text = "def f():\n\tpass\n\n\nclass 价格:\n        e\u0301 = 'שלום 😀'\n";
  assert.deepEqual(piecesOf(text), [{ kind: "plain", text }]);
  assert.equal(spelledOut("⚠️ no\u202ew"), "⚠ no⟨U+202E⟩w");
});

test("the pieces are the whole text, and no plain one holds a long blank or a control", () => {
  for (const text of texts()) {
    const pieces = piecesOf(text);
    assert.equal(pieces.map((piece) => piece.text).join(""), text);
    for (const piece of pieces.filter(({ kind }) => kind === "plain")) {
      assert.doesNotMatch(piece.text, /[ \t]{33}|\t{9}|(\n[ \t]*){4}|▓|(?![\n\t])\p{C}/u);
    }
  }
});

test("megabytes of one blank are one mark", () => {
  for (const blank of [" ", "\n", "\u200b", "▓"]) assert.ok(piecesOf(`a${blank.repeat(5_000_000)}b`).length <= 3);
});

test("a difference gives back both texts, and leaves out the words that they share", () => {
  let before = "";
  for (const after of texts()) {
    const { start, was, now, end } = differenceOf(before, after);
    assert.deepEqual([start + was + end, start + now + end], [before, after]);
    before = after;
  }
  assert.deepEqual(differenceOf("rm -rf out now", "rm -rf / now"), {
    start: "rm -rf ",
    was: "out",
    now: "/",
    end: " now",
  });
});
