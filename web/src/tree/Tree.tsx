import { useEffect, useMemo } from "preact/hooks";
import { PaneBar } from "../layout/Pane.tsx";
import { catalog } from "../state/catalog.ts";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { showHidden } from "../state/settings.ts";
import { Switch } from "../ui/Switch.tsx";
import { editorWords } from "../words/editor.ts";
import { listingOf } from "./listing.ts";
import { Rows } from "./Rows.tsx";
import "./tree.css";

const REFRESH_MS = 1000;

export function Tree({ feed }: { feed: Feed }) {
  const t = editorWords();
  const listing = useMemo(() => listingOf(feed), [feed]);
  const files = focusOf(feed).files.value;
  const rows = listing.rows.value;
  useEffect(listing.loadNew, [rows]);
  useEffect(listing.loadTouched, [files]);
  useEffect(() => catalog.onReload(listing.reload), [listing]);
  const away = feed.away.value;
  // On the return of its machine.
  useEffect(() => (away ? () => feed.stopped || listing.refresh() : undefined), [away]);
  // A command may make or remove files without a word in the log.
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const refresh = () => {
      timer = undefined;
      listing.refresh();
    };
    const stop = feed.onEvent(({ kind }) => {
      if (kind === "result" && !feed.replaying.peek()) timer ??= setTimeout(refresh, REFRESH_MS);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [listing]);
  const notice = feed.replaying.value
    ? t.treeIsToday
    : files && !files.roots.length
      ? t.noWorkspace
      : files?.touched_only && t.touchedOnly;
  return (
    <>
      <PaneBar name="tree" title={t.tree}>
        <span class="push" title={t.hiddenHelp}>
          <Switch on={showHidden} label={t.hidden} />
        </span>
      </PaneBar>
      <div class="tree">
        {rows.length > 0 && <Rows feed={feed} listing={listing} rows={rows} />}
        {notice && <p class="tree-note">{notice}</p>}
      </div>
    </>
  );
}
