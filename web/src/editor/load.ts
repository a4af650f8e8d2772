import { api, failedWith } from "../api/client.ts";
import type { Edit, FileText, Result, TouchedFile } from "../api/types.ts";
import type { Hindrance } from "../words/editor.ts";
import { rebuild } from "./rebuild.ts";
import { diffSheet, marked, partsOfFile, type Sheet, wholeFile } from "./sheet.ts";

/** How far back a file is rebuilt from. */
const MOST_EDITS_REBUILT = 200;
const MOST_EVENTS_SEARCHED = 12_000;

export interface Wanted {
  ref: string;
  touched?: TouchedFile;
  /** `disk` shows today's file even if it no longer holds the edit. `diffs` never reads it. */
  from: "either" | "disk" | "diffs";
  /** In a replay, all its edits so far. They spare the server a search, unless one is clipped. */
  work?: readonly Result[];
}

export interface Shown {
  ref: string;
  path: string;
  sheet: Sheet | null;
  edit?: Edit;
  hindrance?: Hindrance;
  size?: number | null;
}

/** Edits, oldest first and unclipped: the newest `most` of those that the query names. */
export async function loadEdits(id: string, query: Record<string, string>, most = Infinity): Promise<Edit[]> {
  let edits: Edit[] = [];
  let page = query;
  while (edits.length < most) {
    const { edits: older, before } = await api.edits(id, { ...page, whole: "true", limit: `${Math.min(most, 200)}` });
    edits = [...older, ...edits];
    if (before === null) break;
    page = { ...query, before: `${before}` };
  }
  return edits;
}

export async function loadFile(id: string, { ref, touched, from, work }: Wanted): Promise<Shown> {
  const held = work?.flatMap(({ seq, time, call, clipped, changes, outcome }) =>
    outcome === "ok"
      ? changes.filter((change) => change.ref === ref).map((change) => ({ seq, time, call, clipped, change }))
      : [],
  );
  const history = async (most: number) => {
    const newest = held?.slice(-most);
    if (newest?.every(({ clipped }) => !clipped)) return newest;
    if (touched?.seq == null) return [];
    const span = { since: `${Math.max(0, touched.seq - MOST_EVENTS_SEARCHED)}`, before: `${touched.seq + 1}` };
    return await loadEdits(id, { file: ref, ...span }, Math.min(most, touched.edits + Number(touched.deleted)));
  };
  const [disk, last] = await Promise.all([from === "diffs" ? null : readDisk(id, ref), history(1)]);
  const edit = last.at(-1);
  const path = touched?.path ?? disk?.path ?? "";
  if (disk?.text != null) {
    const whole = wholeFile(path, disk.text);
    const sheet = edit && edit.change.op !== "delete" ? marked(whole, edit.change) : whole;
    if (sheet || from === "disk") return { ref, path, sheet: sheet ?? whole, edit, size: disk.size };
  }
  const sheet = fromDiffs(path, await history(MOST_EDITS_REBUILT));
  return { ref, path, sheet, edit, hindrance: hindranceOf(disk, touched, from), size: disk?.size };
}

function hindranceOf(disk: FileText | null, touched: TouchedFile | undefined, from: Wanted["from"]): Hindrance {
  if (touched?.deleted) return "deleted";
  if (from === "diffs") return "replay";
  return disk ? (disk.notice ?? "changed") : "closed";
}

function readDisk(id: string, ref: string): Promise<FileText | null> {
  return api.file(id, ref).catch((error) => {
    if (failedWith(error, 403) || failedWith(error, 404)) return null;
    throw error;
  });
}

/** The file as far as its diffs give it. A deleted one is shown as it last was. */
function fromDiffs(path: string, edits: Edit[]): Sheet | null {
  const changes = edits.map(({ change }) => change);
  const last = changes.at(-1);
  if (!last) return null;
  const deleted = last.op === "delete";
  const parts = partsOfFile(path, rebuild(deleted ? changes.slice(0, -1) : changes));
  if (parts.lines.length) return (!deleted && marked(parts, last)) || parts;
  const diff = diffSheet(last);
  return diff.lines.length ? diff : null;
}
