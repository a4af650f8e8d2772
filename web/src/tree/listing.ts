import { computed, signal } from "@preact/signals";
import { api, messageOf, outOfReach } from "../api/client.ts";
import type { Node, TouchedFile } from "../api/types.ts";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { showHidden } from "../state/settings.ts";
import { editorWords } from "../words/editor.ts";

/** With more touched files than this, only the folders of the one in the editor open by themselves. */
const MOST_UNFOLDED = 40;
/** A larger folder is listed again only when the agent's edits call for it, or when it is opened. */
const LARGEST_REFRESHED = 2000;
/** Full heat is that of the most edited file, but takes at least this many edits. */
const LEAST_FOR_FULL_HEAT = 8;
const ELSEWHERE = "elsewhere";

export interface Row {
  node: Node;
  /** Unique, even where one root lies within another. */
  key: string;
  depth: number;
  place: number;
  siblings: number;
  open: boolean;
  /** Why an open folder shows nothing. */
  remark?: string;
}

const standIn = (ref: string, name: string, kind: Node["kind"]): Node => ({
  ref,
  name,
  kind,
  hidden: false,
  missing: false,
  closed: false,
});

/** The folders of one feed that have been listed, and the rows that they make. */
export function listingOf(feed: Feed) {
  const focus = focusOf(feed);
  const folders = signal<ReadonlyMap<string, Node[] | string>>(new Map());
  const chosen = signal<ReadonlyMap<string, boolean>>(new Map());
  const loading = new Map<string, { again: boolean }>();

  /** The touched files by their own refs, and the edits below each folder. */
  const marks = computed(() => {
    const files = new Map<string, TouchedFile>();
    const below = new Map<string, number>();
    let hottest = LEAST_FOR_FULL_HEAT;
    for (const file of focus.touched.value) {
      hottest = Math.max(hottest, file.edits);
      files.set(file.ref, file);
      for (const folder of file.folders) below.set(folder, (below.get(folder) ?? 0) + file.edits);
    }
    return { files, below, hottest };
  });

  const rows = computed(() => {
    const t = editorWords();
    const { files, below } = marks.value;
    const roots = focus.files.value?.roots ?? [];
    const strays = [...files.values()].filter((file) => !file.folders.length);
    const unfolded = new Set(files.size <= MOST_UNFOLDED ? below.keys() : files.get(focus.shown.value ?? "")?.folders);
    const visible = ({ ref, hidden }: Node) => !hidden || showHidden.value || files.has(ref) || below.has(ref);
    const result: Row[] = [];
    const add = (nodes: Node[], depth: number, root?: string) => {
      for (const [index, node] of nodes.entries()) {
        const { ref } = node;
        const atFirst = ref === roots[0]?.ref || ref === ELSEWHERE || unfolded.has(ref);
        const open = node.kind === "folder" && (chosen.value.get(ref) ?? atFirst);
        const row: Row = { node, key: `${root ?? ""}/${ref}`, depth, place: index + 1, siblings: nodes.length, open };
        result.push(row);
        if (!open) continue;
        const listed =
          ref === ELSEWHERE
            ? strays.map((file) => standIn(file.ref, file.path.replace(/^.*[/\\]/s, ""), "file"))
            : folders.value.get(ref);
        const children = Array.isArray(listed) ? listed.filter(visible) : [];
        row.remark = typeof listed === "string" ? listed : listed && !children.length ? t.emptyFolder : undefined;
        add(children, depth + 1, root ?? ref);
      }
    };
    add(strays.length ? [...roots, standIn(ELSEWHERE, t.elsewhere, "folder")] : roots, 0);
    return result;
  });

  async function load(ref: string): Promise<void> {
    const id = feed.id.peek();
    const running = loading.get(ref);
    if (running) running.again = true;
    if (!id || running || ref === ELSEWHERE) return;
    const state = { again: false };
    loading.set(ref, state);
    const failed = (error: unknown) => (outOfReach(error) && folders.peek().get(ref)) || messageOf(error);
    const listed = await api.folder(id, ref).then(({ nodes }) => nodes, failed);
    loading.delete(ref);
    folders.value = new Map(folders.peek()).set(ref, listed);
    if (state.again) await load(ref);
  }

  const openRefs = () =>
    rows
      .peek()
      .filter(({ open }) => open)
      .map(({ node }) => node.ref);

  return {
    rows,
    marks,
    setOpen(ref: string, open: boolean): void {
      if (open) void load(ref);
      chosen.value = new Map(chosen.peek()).set(ref, open);
    },
    /** Lists the folders that opened by themselves. */
    loadNew(): void {
      for (const ref of openRefs()) if (!folders.peek().has(ref) && !loading.has(ref)) void load(ref);
    },
    /** Lists again the folders that lack a touched file. */
    loadTouched(): void {
      const stale = new Set<string>();
      for (const file of focus.files.peek()?.touched ?? []) {
        for (const [index, folder] of file.folders.entries()) {
          const [listed, child] = [folders.peek().get(folder), file.folders[index + 1] ?? file.ref];
          if (Array.isArray(listed) && !listed.some(({ ref }) => ref === child)) stale.add(folder);
        }
      }
      for (const ref of stale) void load(ref);
    },
    refresh(): void {
      for (const ref of openRefs()) if ((folders.peek().get(ref)?.length ?? 0) <= LARGEST_REFRESHED) void load(ref);
    },
    /** Lists every open folder again, whatever its size, and forgets the others. */
    reload(): void {
      const open = new Set(openRefs());
      folders.value = new Map([...folders.peek()].filter(([ref]) => open.has(ref)));
      for (const ref of open) void load(ref);
    },
    /** Opens the way to a file again, if a person had closed it. */
    reveal(ref: string): void {
      const way = marks.peek().files.get(ref)?.folders ?? [];
      if (way.some((folder) => chosen.peek().get(folder) === false)) {
        chosen.value = new Map([...chosen.peek()].filter(([folder]) => !way.includes(folder)));
      }
    },
  };
}

export type Listing = ReturnType<typeof listingOf>;
