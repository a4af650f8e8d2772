import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { useLoaded } from "../state/useLoaded.ts";
import { LineCounts } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { editorWords } from "../words/editor.ts";
import { words } from "../words/index.ts";
import { moment } from "../words/phrases.ts";
import { Code } from "./Code.tsx";
import { FilePath } from "./FilePath.tsx";
import { loadFile, type Shown } from "./load.ts";

/** An edit that is drawn later than this after it arrived is no longer typed. */
const FRESH_MS = 3000;
/** A larger file is read again after an edit, but not after every command. */
const LARGEST_REREAD = 200_000;

interface Props {
  feed: Feed;
  id: string;
  file: string | null;
  /** A person opened it, so they get the file as it is. */
  onDisk: boolean;
  /** Nobody can see it, so it loads nothing until they can. */
  covered?: boolean;
  /** What stands in when there is no file. */
  children: ComponentChildren;
}

export function FileView({ feed, id, file, onDisk, covered, children }: Props) {
  const focus = focusOf(feed);
  const touched = focus.touched.value.find(({ ref }) => ref === file);
  const replaying = feed.replaying.value;
  const from = replaying ? "diffs" : onDisk ? "disk" : "either";
  const arrived = useRef({ seq: -1, at: 0 });
  // A command may change a file without a word in the log.
  const [commands, setCommands] = useState(0);
  const large = useRef(false);
  useEffect(
    () =>
      feed.onEvent((event) => {
        if (event.kind !== "result") return;
        if (event.changes.length) arrived.current = { seq: event.seq, at: performance.now() };
        else if (event.action === "command" && !feed.replaying.peek() && !large.current)
          setCommands((count) => count + 1);
      }),
    [feed],
  );
  const reasons = useRef<unknown[] | null>(null);
  if (!covered || !reasons.current)
    reasons.current = [id, file, touched?.seq, touched?.path, from, commands, onDisk && focus.requests.value];
  const { value, problem } = useLoaded(
    async () =>
      file
        ? { replaying, ...(await loadFile(id, { ref: file, touched, from, work: feed.moment.peek()?.work })) }
        : null,
    reasons.current,
  );
  large.current = (value?.size ?? 0) > LARGEST_REREAD;
  if (!file) return <>{children}</>;
  if (problem && value?.ref !== file) return <p class="nothing">{problem}</p>;
  // What was loaded for today must not stand, even briefly, for a replayed moment.
  if (!value || value.replaying !== replaying) return <div class="editor-waiting" />;
  const { path, sheet, edit } = value;
  const live = edit?.seq === arrived.current.seq && performance.now() - arrived.current.at < FRESH_MS;
  return (
    <>
      <div class="file-head row">
        <FilePath path={path} cwd={feed.cwd.value} />
        {edit && (
          <span class="row push aside">
            <LineCounts changes={[edit.change]} />
            {words().change[edit.change.op]} {moment(edit.time)}
          </span>
        )}
      </div>
      <Notice shown={value} showDisk={() => focus.openFile(value.ref)} />
      {sheet && <Code sheet={sheet} edit={edit?.seq} live={live} still={!focus.following.value && !replaying} />}
    </>
  );
}

function Notice({ shown, showDisk }: { shown: Shown; showDisk: () => void }) {
  const t = editorWords();
  const { hindrance, sheet, edit, size } = shown;
  if (!hindrance) return null;
  const more = sheet ? t.fromDiffs : edit ? edit.change.op !== "delete" && t.noDiff : size != null && t.bytes(size);
  return (
    <div
      class={sheet ? "editor-notice row" : "editor-notice editor-empty"}
      data-tone={hindrance === "changed" ? "warn" : "info"}
    >
      <Icon name={hindrance === "deleted" ? "delete" : "read"} />
      <p>
        {t.hindrance[hindrance]} {more}
      </p>
      {hindrance === "changed" && (
        <button type="button" class="button push" onClick={showDisk}>
          {t.showDisk}
        </button>
      )}
    </div>
  );
}
