import { useMemo, useRef, useState } from "preact/hooks";
import type { Edit } from "../api/types.ts";
import { FARTHEST_BACK } from "../state/events.ts";
import type { Feed } from "../state/feed.ts";
import { focusOf, type Turn } from "../state/focus.ts";
import { useLoaded } from "../state/useLoaded.ts";
import { LineCounts } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { editorWords } from "../words/editor.ts";
import { words } from "../words/index.ts";
import { exact } from "../words/numbers.ts";
import { moment } from "../words/phrases.ts";
import { Code } from "./Code.tsx";
import { FilePath } from "./FilePath.tsx";
import { loadEdits } from "./load.ts";
import { diffSheet, type Line } from "./sheet.ts";

const OPEN_AT_FIRST = 12;

interface Props {
  feed: Feed;
  id: string;
  span?: Turn;
  of: "wholeSession" | "oneTurn" | "oneEdit";
}

/** Every change in a span of the session, by file. */
export function Changes({ feed, id, span, of }: Props) {
  const t = editorWords();
  const since = span?.since ?? feed.ownFrom.value;
  // In a replay the latest edit is that of the moment, so nothing later shows.
  const before = Math.min(span?.before ?? Infinity, (focusOf(feed).latest.value?.seq ?? -1) + 1);
  const start = useRef(Math.max(since, before - FARTHEST_BACK)).current;
  const held = useRef({ edits: [] as Edit[], before: start });
  const { value, problem } = useLoaded(async () => {
    const { current } = held;
    if (before > current.before) {
      const newer = await loadEdits(id, { since: `${current.before}`, before: `${before}` });
      held.current = { edits: [...current.edits, ...newer], before };
    }
    return held.current.edits;
  }, [id, before]);
  if (!value) return problem ? <p class="nothing">{problem}</p> : <div class="editor-waiting" />;
  const edits = value.filter(({ seq }) => seq < before);
  const files = [...Map.groupBy(edits, ({ change }) => change.ref)];
  return (
    <>
      <div class="file-head row">
        <strong>{start > since ? t.newestEvents(exact(Math.max(0, before - start))) : t[of]}</strong>
        <span class="aside ellipsis">
          {t.fileCount(files.length)} ·{" "}
          {of === "oneEdit" && edits[0] ? moment(edits[0].time) : t.editCount(edits.length)}
        </span>
        <span class="push" />
        <LineCounts changes={edits.map(({ change }) => change)} />
      </div>
      <div class="changes">
        {files.map(([ref, edits], index) => (
          <ChangedFile key={ref} feed={feed} edits={edits} openAtFirst={index < OPEN_AT_FIRST} />
        ))}
        {!files.length && <p class="nothing">{t.noChanges}</p>}
      </div>
    </>
  );
}

function ChangedFile({ feed, edits, openAtFirst }: { feed: Feed; edits: Edit[]; openAtFirst: boolean }) {
  const t = editorWords();
  const [open, setOpen] = useState(openAtFirst);
  const changes = edits.map(({ change }) => change);
  const { path = "", ref = "", op: lastOp = "edit" } = changes.at(-1) ?? {};
  const op = lastOp === "edit" && changes[0]?.op === "create" ? "create" : lastOp;
  const sheet = useMemo(() => {
    const lines = (open ? edits : []).flatMap(({ change, time }, index): Line[] => {
      const { lines } = diffSheet(change);
      const caption = `${t.editOf(index + 1, edits.length)} · ${moment(time)}`;
      return edits.length > 1 && lines.length ? [{ text: "", kind: "gap", caption }, ...lines] : lines;
    });
    return { path, lines, typed: [] };
  }, [open, edits.length, t]);
  return (
    <div class="changed-file">
      <div class="row">
        <button type="button" class="row" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon name="back" />
          <FilePath path={path} cwd={feed.cwd.value} />
          <span class="aside push">{op === "edit" ? t.editCount(edits.length) : words().change[op]}</span>
          <LineCounts changes={changes} />
        </button>
        <button
          type="button"
          class="button"
          title={t.openFile}
          aria-label={t.openFile}
          onClick={() => focusOf(feed).openFile(ref)}
        >
          <Icon name="read" />
        </button>
      </div>
      {open && sheet.lines.length > 0 && <Code sheet={sheet} />}
      {open && op !== "delete" && changes.some(({ diff }) => !diff) && <p class="aside">{t.noDiff}</p>}
    </div>
  );
}
