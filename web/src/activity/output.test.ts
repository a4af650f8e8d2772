import assert from "node:assert/strict";
import { test } from "node:test";
import type { Usage } from "../api/types.ts";
import { outputOverTime } from "./output.ts";

const usage = (seq: number, time: number, output: number, inherited = false) =>
  ({ kind: "usage", seq, time, inherited, tokens: { output } }) as Usage;

test("only the session's own recent output is drawn", () => {
  const events = [usage(0, 990, 1), usage(1, 100, 2), usage(2, 700, 4), usage(3, 900, 8, true), usage(4, 1000, 16)];
  const { seconds, slices = [] } = outputOverTime(events, 1) ?? {};
  assert.deepEqual([seconds, slices[0], slices.at(-1), slices.reduce((a, b) => a + b)], [300, 4, 16, 20]);
});

test("one reply makes no line", () => {
  assert.equal(outputOverTime([usage(0, 10, 5), usage(1, 20, 5, true)], 0), null);
});
