import type { Result, TouchedFile } from "../api/types.ts";

/** The files that some results touched. Only their places in the tree are taken from `today`. */
export function touchedBy(results: readonly Result[], today: readonly TouchedFile[]): TouchedFile[] {
  const places = new Map(today.map(({ ref, folders }) => [ref, folders]));
  const touched = new Map<string, TouchedFile>();
  for (const { changes, outcome, seq, time } of results) {
    for (const { ref, path, op } of changes) {
      const folders = places.get(ref) ?? [];
      const file = touched.get(ref) ?? {
        ref,
        path,
        folders,
        edits: 0,
        failures: 0,
        deleted: false,
        last: time,
        seq: null,
      };
      if (outcome === "ok") {
        touched.set(ref, {
          ...file,
          edits: file.edits + Number(op !== "delete"),
          deleted: op === "delete",
          last: time,
          seq,
        });
      } else if (outcome === "failed" || outcome === "rejected") {
        touched.set(ref, { ...file, failures: file.failures + 1, last: time });
      }
    }
  }
  return [...touched.values()];
}
