import assert from "node:assert/strict";
import { test } from "node:test";
import type { UsageRow } from "../api/types.ts";
import { bound, faultOf } from "../state/period.ts";
import { ticks } from "./scale.ts";
import { slotsOf } from "./slots.ts";

process.env.TZ = "Europe/Berlin";

const seconds = (time: string) => Date.parse(time) / 1000;
const day = (key: string) => ({ key, start: bound(key, "since"), end: bound(key, "until") }) as UsageRow;

test("an axis reaches its largest value in a few steps", () => {
  for (let most = 0.00001; most < 1e12; most *= 1.37) {
    const values = ticks(most);
    assert.ok(values.length >= 3 && values.length <= 6, `${most}: ${values}`);
    assert.ok((values.at(-1) ?? 0) >= most && (values.at(-2) ?? most) < most, `${most}: ${values}`);
  }
  assert.deepEqual(ticks(0), [0, 1]);
});

test("a period takes in its last day, however long that is", () => {
  assert.equal(bound("2026-03-29", "since"), seconds("2026-03-28T23:00Z"));
  assert.equal(bound("2026-03-29", "until"), seconds("2026-03-29T22:00Z"));
  assert.equal(bound("2026-03-29T10:00:00.000Z", "until"), seconds("2026-03-29T10:00Z"));
});

test("what is no date, or could be two, is a fault", () => {
  for (const text of ["2026-02-30", "03/04/2026", "soon"]) {
    assert.equal(faultOf({ since: bound(text, "since") }), "notADate", text);
  }
  assert.equal(faultOf({ since: 2, until: 1 }), "endsFirst");
  assert.equal(faultOf({}), null);
});

test("idle days, weeks and months keep their room, up to today", () => {
  const now = seconds("2026-04-01T12:00Z");
  const days = slotsOf([day("2026-03-28"), day("2026-03-31")], "daily", { since: bound("2026-03-27", "since") }, now);
  assert.deepEqual(
    days.map(({ key, row }) => key.slice(5) + (row ? "*" : "")),
    ["03-27", "03-28*", "03-29", "03-30", "03-31*", "04-01"],
  );
  const week = { ...day("2026-03-23"), end: bound("2026-03-29", "until") ?? 0 };
  const weeks = slotsOf([week], "weekly", { since: bound("2026-03-22", "since") }, now);
  assert.deepEqual(
    weeks.map(({ key, row }) => key.slice(5) + (row ? "*" : "")),
    ["03-16", "03-23*", "03-30"],
  );
  const january = { ...day("2026-01-01"), key: "2026-01", end: bound("2026-01-31", "until") ?? 0 };
  const months = slotsOf([january], "monthly", {}, now).map(({ key }) => key);
  assert.deepEqual(months, ["2026-01", "2026-02", "2026-03", "2026-04"]);
});
