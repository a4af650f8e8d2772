import assert from "node:assert/strict";
import { test } from "node:test";
import { seededBelow } from "../../tests/random.ts";
import { dropStart, plainText, toRuns } from "../ui/ansi.ts";
import { cutCommand, cutOutput, progressOf } from "./folding.ts";

test("folded text is short, is a true part of the whole, and counts what it hides", () => {
  const random = seededBelow(7);
  const pieces = ["\n", "\n", "word ", "😀", "\x1b[31m", "\x1b[0m", "x".repeat(300)];
  const lines = (text: string) => text.split("\n").length;
  for (let round = 0; round < 300; round++) {
    const runs = toRuns(Array.from({ length: random(80) }, () => pieces[random(pieces.length)]).join(""));
    const text = plainText(runs);
    const [tail, head] = [cutOutput(text), cutCommand(text)];
    const shown = plainText(dropStart(runs, tail?.at ?? 0));
    assert.ok(text.endsWith(shown) && shown.length <= 1500 && lines(shown) <= 12);
    assert.equal(lines(shown) + (tail?.lines ?? 0), lines(text));
    assert.equal(lines(text.slice(0, head?.at)) + (head?.lines ?? 0), lines(text));
    assert.doesNotMatch(`${shown} ${text.slice(0, head?.at)}`, /\p{Surrogate}/u);
  }
});

test("progress is the last count that can be one", () => {
  assert.deepEqual(progressOf("[1/9] a\n[ 2/9] b\n[2027/01] c [0/0]"), { done: 2, total: 9 });
  assert.equal(progressOf("1/2 [a/b]"), null);
});
