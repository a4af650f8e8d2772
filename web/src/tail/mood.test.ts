import assert from "node:assert/strict";
import { test } from "node:test";
import type { Attention, Doing, Event, State } from "../api/types.ts";
import { calledFor, isNews, moodOf, reactionTo, reactionToClicks, thoughtOf, type Watched } from "./mood.ts";

const session = (state: State, doing: Doing, id = "own"): Watched => ({
  id,
  state,
  status: { doing },
  updated: 1000,
  attention: state === "needs_you" ? ({ since: 1000 } as Attention) : null,
});
const event = (kind: Event["kind"], fields = {}) => ({ kind, seq: 5, time: 1000, ...fields }) as Event;

test("an idle Tail dozes at 90 s, counted from the later of the last line and a visit", () => {
  const ready = session("ready", "ready");
  assert.equal(moodOf(ready, 1089), "resting");
  assert.equal(moodOf(ready, 1090), "dozing");
  assert.equal(moodOf(ready, 1139, 1050), "resting");
  assert.equal(moodOf(ready, 1140, 1050), "dozing");
  assert.equal(moodOf(session("crashed", "crashed"), 1001), "glum");
});

test("only a silent model stalls, and a visit does not hide it", () => {
  assert.equal(moodOf(session("working", "thinking"), 1299), "thinking");
  assert.equal(moodOf(session("working", "thinking"), 1300, 1300), "stalled");
  for (const doing of ["call", "subagents", "retrying"] as const)
    assert.equal(moodOf(session("working", doing), 9000), "watching");
  assert.equal(moodOf(session("needs_you", "needs_you"), 9000), "calling");
});

test("it calls for another agent while that is news, or while its own has nothing to do", () => {
  const other = session("needs_you", "needs_you", "other");
  assert.equal(calledFor(session("working", "call"), [other], 1059), other);
  assert.equal(calledFor(session("working", "call"), [other], 1060), undefined);
  assert.equal(calledFor(session("ready", "ready"), [other], 9000), other);
  assert.equal(calledFor(other, [other], 1000), undefined);
});

test("events and their reactions", () => {
  const cases = [
    [event("result", { action: "command", outcome: "ok", exit_code: 0 }), "success"],
    [event("result", { action: "edit", outcome: "ok" }), "success"],
    [event("result", { action: "read", outcome: "ok" }), null],
    [event("result", { action: "read", outcome: "failed" }), "failure"],
    [event("result", { action: "command", outcome: "ok", exit_code: 2 }), "failure"],
    [event("result", { action: "command", outcome: "unknown" }), null],
    [event("result", { action: "command", outcome: "rejected" }), null],
    [event("turn_end", { reason: "completed" }), "finish"],
    [event("turn_end", { reason: "failed" }), "failure"],
    [event("turn_end", { reason: "interrupted" }), null],
    [event("prompt", { author: "person" }), "prompt"],
    [event("prompt", { author: "system" }), null],
    [event("problem"), "failure"],
    [event("job", { status: "failed" }), "failure"],
    [event("job", { status: "killed" }), null],
    [event("reply"), null],
  ] as const;
  for (const [given, reaction] of cases) assert.equal(reactionTo(given), reaction, JSON.stringify(given));
});

test("history is no news", () => {
  assert.equal(isNews(event("prompt"), 4, 1001), true);
  assert.equal(isNews(event("prompt"), 5, 1001), false);
  assert.equal(isNews(event("prompt"), 4, 1060), false);
  assert.equal(isNews(event("job", { ended: 2000 }), 9, 2001), true);
  assert.equal(isNews(event("job", { ended: 2000 }), 9, 2060), false);
});

test("five quick clicks are too many", () => {
  assert.equal(reactionToClicks([0, 100, 200, 300]), "petted");
  assert.equal(reactionToClicks([0, 100, 200, 300, 400]), "dizzy");
  assert.equal(reactionToClicks([0, 500, 1000, 1500, 2000]), "petted");
});

test("a thought is the newest line of this turn, and more reasoning does not restart its clock", () => {
  const events = [
    event("result", { time: 7 }),
    event("thinking", { text: "First.\r\n**Then this**\r\n\r\n" }),
    event("thinking", { text: " " }),
  ];
  assert.deepEqual(thoughtOf(events), { since: 7, line: "Then this" });
  assert.deepEqual(thoughtOf([...events, event("turn_start", { time: 9 })]), { since: 9, line: "" });
  assert.deepEqual(thoughtOf([]), { since: null, line: "" });
});
