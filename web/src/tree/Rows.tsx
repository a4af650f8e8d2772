import { useSignal } from "@preact/signals";
import { useEffect, useId, useMemo } from "preact/hooks";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { useNeighbourMarks } from "../wall/nearby.ts";
import { editorWords } from "../words/editor.ts";
import type { Listing, Row } from "./listing.ts";
import { factsOf, TreeRow } from "./TreeRow.tsx";
import { useRowsInView } from "./useRowsInView.ts";

/** Only the rows in view are drawn, so a folder can be of any size. */
export function Rows({ feed, listing, rows }: { feed: Feed; listing: Listing; rows: Row[] }) {
  const focus = focusOf(feed);
  const id = useId();
  const { editors, collisions } = useNeighbourMarks(feed);
  const { list, inView, page, measure, scrollTo } = useRowsInView();
  const chosen = useSignal<string | null>(null);
  const currentKey = chosen.value;
  const { files, below, hottest } = listing.marks.value;
  const shown = focus.shown.value;
  const shownAt = useMemo(() => rows.findIndex(({ node }) => node.ref === shown), [rows, shown]);
  const currentRow = () => {
    const chosenAt = rows.findIndex(({ key }) => key === chosen.peek());
    return chosenAt < 0 ? Math.max(0, shownAt) : chosenAt;
  };
  const at = useMemo(currentRow, [rows, currentKey, shownAt]);

  useEffect(() => {
    if (shown) listing.reveal(shown);
  }, [shown]);
  useEffect(() => {
    if (shownAt >= 0) scrollTo(shownAt);
  }, [shown, shownAt >= 0]);

  const moveTo = (index: number) => {
    const row = rows[Math.max(0, Math.min(index, rows.length - 1))];
    if (!row) return;
    chosen.value = row.key;
    scrollTo(rows.indexOf(row));
  };
  const activate = ({ node, open, key }: Row) => {
    chosen.value = key;
    focus.pause();
    if (node.kind === "folder") listing.setOpen(node.ref, !open);
    else focus.openFile(node.ref);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    // A quick key can come before the last one has been drawn.
    const at = currentRow();
    const row = rows[at];
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const named = ({ node }: Row) => node.name.toLowerCase().startsWith(event.key.toLowerCase());
    const keys: Record<string, () => unknown> = {
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      PageDown: () => moveTo(at + page),
      PageUp: () => moveTo(at - page),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      ArrowRight: () => row.node.kind === "folder" && (row.open ? moveTo(at + 1) : activate(row)),
      ArrowLeft: () =>
        row.open
          ? activate(row)
          : row.depth && moveTo(rows.findLastIndex((other, index) => index < at && other.depth < row.depth)),
      Enter: () => activate(row),
      " ": () => activate(row),
    };
    const byLetter = () => {
      const next = rows.findIndex((other, index) => index > at && named(other));
      if (rows.some(named)) moveTo(next < 0 ? rows.findIndex(named) : next);
    };
    const action = keys[event.key] ?? (/^[\p{L}\d._]$/u.test(event.key) ? byLetter : undefined);
    if (!action) return;
    event.preventDefault();
    focus.pause();
    action();
  };
  const onClick = ({ target }: MouseEvent) => {
    const row = rows[Number((target as Element).closest<HTMLElement>(".tree-row")?.dataset.index)];
    if (row) activate(row);
  };

  const drawn = [...new Set([...inView, at])].sort((a, b) => a - b);
  const current = rows[at];
  return (
    <>
      <div
        ref={list}
        class="tree-rows"
        role="tree"
        tabIndex={0}
        aria-label={editorWords().tree}
        aria-activedescendant={`${id}-${at}`}
        style={{ "--rows": rows.length }}
        onScroll={measure}
        onKeyDown={onKeyDown}
        onClick={onClick}
      >
        {drawn.map((index) => {
          const row = rows[index];
          if (!row) return null;
          const { ref } = row.node;
          return (
            <TreeRow
              key={row.key}
              id={`${id}-${index}`}
              row={row}
              index={index}
              file={files.get(ref)}
              below={below.get(ref)}
              hottest={hottest}
              others={editors.get(ref)}
              collides={collisions.has(ref)}
              shown={ref === shown}
              current={index === at}
            />
          );
        })}
      </div>
      <p class="tree-note tree-facts">{current && factsOf(current, files.get(current.node.ref))}</p>
    </>
  );
}
