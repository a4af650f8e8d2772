import assert from "node:assert/strict";
import { test } from "node:test";
import { join, MOST_TICKS_A_FRAME } from "./loop.ts";

const asked = new Map<number, FrameRequestCallback>();
let requests = 0;
let now = 0;
globalThis.requestAnimationFrame = (callback) => asked.set(++requests, callback) && requests;
globalThis.cancelAnimationFrame = (request) => void asked.delete(request);

function frames(gaps: number[]): void {
  for (const gap of gaps) {
    now += gap;
    const due = [...asked.values()];
    asked.clear();
    for (const callback of due) callback(now);
  }
}

function ticksOver(gaps: number[]): number[] {
  const seen: number[] = [];
  const leave = join((ticks) => seen.push(ticks));
  frames([5000, ...gaps]);
  leave();
  return seen;
}

test("a second is sixty ticks on any screen", () => {
  for (const rate of [20, 30, 60, 75, 144, 240]) {
    const ticks = ticksOver(Array(rate).fill(1000 / rate)).reduce((sum, more) => sum + more);
    assert.equal(ticks, 60, `${rate} Hz`);
  }
});

test("a 60 Hz screen's jitter still gives one tick a frame", () => {
  assert.deepEqual(ticksOver([16, 17, 16, 18, 16, 17]), [1, 1, 1, 1, 1, 1]);
});

test("a stall is not made up for", () => {
  assert.deepEqual(ticksOver([60_000, 17]), [MOST_TICKS_A_FRAME, 1]);
});

test("all games share one request, and the last to leave ends it, even from within a frame", () => {
  const leaveFirst = join(() => {});
  const leaveSecond = join(() => leaveSecond());
  assert.equal(asked.size, 1);
  leaveFirst();
  assert.equal(asked.size, 1);
  frames([17, 17]);
  assert.equal(asked.size, 0);
});
