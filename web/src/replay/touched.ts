import type { Result, TouchedFile } from "../api/types.ts";

export const failed = ({ outcome }: Result) => outcome !== "ok" && outcome !== "unknown";

/** The files that some results touched. Only their refs and places in the tree are taken from `today`. */
export function touchedBy(results: readonly Result[], today: readonly TouchedFile[]): TouchedFile[] {
  const byRef = new Map(today.map((file) => [file.ref, file]));
  const byPath = new Map(today.map((file) => [file.path, file]));
  const touched = new Map<string, TouchedFile>();
  const touch = (known: TouchedFile | undefined, last: number, change: (file: TouchedFile) => Partial<TouchedFile>) => {
    if (!known) return;
    const file = touched.get(known.ref) ?? { ...known, edits: 0, failures: 0, deleted: false, seq: null };
    touched.set(known.ref, { ...file, last, ...change(file) });
  };
  for (const result of results) {
    const { changes, outcome, target, seq, time } = result;
    if (failed(result) && result.action === "edit") {
      touch(byPath.get(target), time, ({ failures }) => ({ failures: failures + 1 }));
    }
    for (const { ref, op } of outcome === "ok" ? changes : []) {
      const deleted = op === "delete";
      touch(byRef.get(ref), time, ({ edits }) => ({ edits: edits + Number(!deleted), deleted, seq }));
    }
  }
  return [...touched.values()];
}
