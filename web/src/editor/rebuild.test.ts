import assert from "node:assert/strict";
import { test } from "node:test";
import { seededBelow } from "../../tests/random.ts";
import type { Change } from "../api/types.ts";
import { rebuild } from "./rebuild.ts";
import { marked, wholeFile } from "./sheet.ts";

const change = (diff: string, op: Change["op"] = "edit"): Change => ({
  path: "a",
  op,
  diff,
  added: 0,
  removed: 0,
  ref: "r",
});

for (const numbers of ["always", "never", "sometimes"]) {
  test(`all that is rebuilt is in the file, with line numbers logged ${numbers}`, () => {
    let made = 0;
    const random = seededBelow(11);
    const lines = (count: number) => Array.from({ length: count }, () => `line ${made++};`);
    for (let round = 0; round < 300; round++) {
      const file = lines(40);
      const created = round % 3 === 0;
      const changes = created
        ? [change(["@@ -0,0 +1,40 @@", ...file.map((line) => `+${line}`)].join("\n"), "create")]
        : [];
      for (let step = 0; step < 10; step++) {
        const at = 1 + random(file.length - 5);
        const added = lines(random(4));
        const removed = file.splice(at, random(3), ...added);
        const numbered = numbers === "always" || (numbers === "sometimes" && random(2) === 0);
        const header = numbered ? `@@ -${at},${removed.length + 2} +${at},${added.length + 2} @@` : "@@";
        const body = [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)];
        const last = change([header, ` ${file[at - 1]}`, ...body, ` ${file[at + added.length]}`].join("\n"));
        changes.push(last);
        const fresh = marked(wholeFile("a", file.join("\n")), last)?.lines.filter(({ kind }) => kind === "fresh");
        assert.deepEqual(
          fresh?.map(({ text }) => text),
          added,
        );
        const pieces = rebuild(changes);
        for (const { start, lines } of pieces) {
          const from = start ?? file.indexOf(lines[0] ?? "");
          assert.deepEqual(lines, file.slice(from, from + lines.length));
        }
        assert.ok(added.every((line) => pieces.some(({ lines }) => lines.includes(line))));
        if (created) assert.deepEqual(pieces, [{ start: 0, lines: file }]);
      }
    }
  });
}

test("a replacement inside a line keeps the rest of it, and only what is new is typed", () => {
  const edit = change("@@\n-f(1)\n+f($&)");
  assert.deepEqual(rebuild([change("@@ -0,0 +1,1 @@\n+  x = f(1) + 2", "create"), edit]), [
    { start: 0, lines: ["  x = f($&) + 2"] },
  ]);
  assert.deepEqual(marked(wholeFile("a", "\r\n  x = f($&) + 2\r\n"), edit)?.typed, [
    { line: 1, column: 8, endLine: 1, endColumn: 10 },
  ]);
});

test("an edit is found after it has moved, and not after it is gone", () => {
  const edit = change("@@ -1,1 +1,2 @@\n a\n+  b");
  assert.equal(marked(wholeFile("a", "new\na\n\tb\n"), edit)?.lines[2]?.kind, "fresh");
  assert.equal(marked(wholeFile("a", "a\nbc\n"), edit), null);
});

test("a change made outside the log voids what was known", () => {
  const changes = [change("@@ -0,0 +1,2 @@\n+a\n+b", "create"), change("@@ -2,1 +2,1 @@\n-other\n+c")];
  assert.deepEqual(rebuild(changes), [{ start: 1, lines: ["c"] }]);
});
