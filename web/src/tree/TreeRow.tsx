import type { TouchedFile } from "../api/types.ts";
import { heat } from "../state/settings.ts";
import { Icon } from "../ui/Icon.tsx";
import { Dot } from "../wall/Dot.tsx";
import type { Neighbour } from "../wall/nearby.ts";
import { editorWords } from "../words/editor.ts";
import { moment } from "../words/phrases.ts";
import { wallWords } from "../words/wall.ts";
import type { Row } from "./listing.ts";

/** What there is to say of a file or folder besides its name. */
export function factsOf({ node, remark }: Row, file?: TouchedFile): string {
  const t = editorWords();
  const facts = [
    remark,
    file && t.editCount(file.edits),
    file && t.lastTouched(moment(file.last)),
    file?.failures && t.failureCount(file.failures),
    file?.deleted ? t.deleted : node.missing && t.notOnDisk,
    node.closed && t.outOfReach,
  ];
  return facts.filter(Boolean).join(" · ");
}

interface Props {
  id: string;
  row: Row;
  index: number;
  file?: TouchedFile;
  /** The edits to files below a folder. */
  below?: number;
  /** The number of edits that makes full heat. */
  hottest: number;
  /** Other agents that have edited it, or something below it. */
  others?: Neighbour[];
  collides: boolean;
  shown: boolean;
  current: boolean;
}

export function TreeRow({ id, row, index, file, below, hottest, others = [], collides, shown, current }: Props) {
  const { node, depth, open } = row;
  const isFolder = node.kind === "folder";
  const edits = file?.edits ?? (open ? 0 : (below ?? 0));
  const by = others.length > 0 && wallWords().editedBy(others.map(({ title }) => title).join(", "));
  const facts = [
    !file && edits > 0 && editorWords().editCount(edits),
    factsOf(row, file),
    by,
    collides && wallWords().collision,
  ]
    .filter(Boolean)
    .join(" · ");
  const warmth = heat.value && file?.edits ? Math.log2(1 + file.edits) / Math.log2(1 + hottest) : 0;
  const classes = [
    "tree-row",
    (file || below) && "touched",
    file?.deleted && "deleted",
    (node.hidden || node.closed) && "quiet",
    current && "current",
  ];
  return (
    // biome-ignore lint/a11y/useFocusableInteractive: The tree holds the focus, and names its active row.
    <div
      id={id}
      class={classes.filter(Boolean).join(" ")}
      role="treeitem"
      aria-level={depth + 1}
      aria-posinset={row.place}
      aria-setsize={row.siblings}
      aria-expanded={isFolder ? open : undefined}
      aria-selected={shown}
      title={`${file?.path ?? node.name}\n${facts}`.trim()}
      data-index={index}
      style={{ "--index": index, "--depth": depth, "--heat": warmth }}
    >
      <Icon name={isFolder ? "back" : file?.deleted ? "delete" : node.closed ? "shield" : "read"} />
      <span class="name ellipsis">{node.name}</span> {row.remark && <span class="aside ellipsis">{row.remark}</span>}
      <span class="push" />
      {(collides || (by && !open)) && (
        <span class="tree-others">
          {collides && <Icon name="broken" />}
          {others.map(({ id, letter }) => (
            <Dot key={id} id={id} sign={letter} hollow />
          ))}
        </span>
      )}
      {!!file?.failures && (
        <span class="failures">
          <Icon name="cross" />
        </span>
      )}
      {edits > 0 && <span class="edits">{edits}</span>}
    </div>
  );
}
