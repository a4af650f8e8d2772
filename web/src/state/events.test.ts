import assert from "node:assert/strict";
import { test } from "node:test";
import { seededBelow } from "../../tests/random.ts";
import type { Call, Change, Event, EventPage, Reply, Result } from "../api/types.ts";
import { changesOf, toEntries, withEvent } from "./events.ts";

const base = (seq: number) => ({ id: `e${seq}`, seq, time: seq, clipped: false });
const reply = (seq: number, text = ""): Reply => ({ ...base(seq), kind: "reply", text, cut: false });
const edit = { tool: "edit", action: "edit", target: "a.py" } as const;
const call = (seq: number, changes: Change[] = []): Call => ({
  ...base(seq),
  ...edit,
  kind: "call",
  within: [],
  description: null,
  input: null,
  changes,
});
const result = (seq: number, of: number, changes: Change[] = []): Result => ({
  ...base(seq),
  ...edit,
  kind: "result",
  within: [],
  call: `e${of}`,
  outcome: "ok",
  exit_code: null,
  output: "",
  subagent: null,
  seconds: null,
  changes,
});

test("events in any order, and heard twice, end up once each, in order, in their last version", () => {
  const random = seededBelow(7);
  for (let round = 0; round < 100; round++) {
    const heard = Array.from({ length: 60 }, (_, version) => reply(random(30), `v${version}`));
    const page = [...heard, ...heard.slice(random(60))].reduce<EventPage>(withEvent, { events: [], more: false });
    const last = new Map(heard.map((event) => [event.seq, event]));
    assert.deepEqual(
      page.events,
      [...last.values()].sort((a, b) => a.seq - b.seq),
    );
  }
});

test("the replacement of an event that is not loaded does not jump the gap", () => {
  const page = { events: [reply(50)], more: true };
  assert.deepEqual(withEvent(page, reply(3)), page);
});

test("a result joins its call, and a call left without one by its turn is not open", () => {
  const end: Event = { ...base(5), kind: "turn_end", reason: "interrupted", inferred: false };
  const steps = toEntries([result(1, 0), call(2), call(3), result(4, 2), end, call(6)]).filter(
    (e) => e.kind === "step",
  );
  assert.deepEqual(
    steps.map(({ id, result, open }) => [id, result?.id, open]),
    [
      ["e1", "e1", false],
      ["e2", "e4", false],
      ["e3", undefined, false],
      ["e6", undefined, true],
    ],
  );
});

test("a change without a diff went as proposed", () => {
  const proposed: Change = { path: "a.py", op: "edit", diff: "@@\n+x", added: 1, removed: 0, ref: "r" };
  const done: Change = { path: "a.py", op: "create", diff: null, added: 0, removed: 0, ref: "r" };
  assert.deepEqual(changesOf({ head: call(1, [proposed]), result: result(2, 1, [done]) }), [
    { ...proposed, op: "create" },
  ]);
});

test("a second result of one call is how it ended later, and not another step", () => {
  const steps = toEntries([call(1), result(2, 1), result(3, 1)]);
  assert.deepEqual(
    steps.map((step) => step.kind === "step" && [step.result?.id, step.later?.id]),
    [["e2", "e3"]],
  );
});
