import { PaneBar } from "../layout/Pane.tsx";
import { catalog } from "../state/catalog.ts";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { Icon } from "../ui/Icon.tsx";
import { editorWords } from "../words/editor.ts";
import { Changes } from "./Changes.tsx";
import { FileView } from "./FileView.tsx";
import "./editor.css";

/** The file that the agent is editing, or whatever a person asked to see instead. */
export function Editor({ feed, covered }: { feed: Feed; covered?: boolean }) {
  const t = editorWords();
  const focus = focusOf(feed);
  const id = feed.id.value;
  const view = focus.asked.value;
  const file = focus.shown.value;
  // The list keeps the edits that it has, which may have been masked by other privacy rules.
  const loads = catalog.loads.value;
  const pause = () => focus.pause();
  return (
    <>
      <PaneBar name="editor" title={<span class="unseen">{t.editor}</span>}>
        <Views feed={feed} />
      </PaneBar>
      <div
        class="editor"
        onPointerDown={pause}
        onWheel={pause}
        onKeyDownCapture={(e) => READING.test(e.key) && pause()}
      >
        {!id || !focus.files.value ? (
          <div class="editor-waiting" />
        ) : view?.kind === "edit" ? (
          <Changes
            key={`edit ${view.seq} ${loads}`}
            feed={feed}
            id={id}
            span={{ since: view.seq, before: view.seq + 1 }}
            of="oneEdit"
          />
        ) : view?.kind === "changes" ? (
          <Changes
            key={`since ${view.turn?.since} ${loads}`}
            feed={feed}
            id={id}
            span={view.turn}
            of={view.turn ? "oneTurn" : "wholeSession"}
          />
        ) : (
          <FileView feed={feed} id={id} file={file} onDisk={view !== null} covered={covered}>
            <div class="editor-empty">
              <Icon name="edit" />
              <strong>{t.noEdits}</strong>
              <p>{t.noEditsHelp}</p>
            </div>
          </FileView>
        )}
      </div>
    </>
  );
}

/** The keys that scroll. */
const READING = /^(Arrow|Page|Home|End| $)/;

function Views({ feed }: { feed: Feed }) {
  const t = editorWords();
  const focus = focusOf(feed);
  const view = focus.asked.value;
  const kind = view?.kind ?? "file";
  const shown = focus.shown.value;
  const seq = (shown ? focus.touched.value.find(({ ref }) => ref === shown) : focus.latest.value)?.seq;
  const toFile = () => {
    const edited = view?.kind === "edit" && focus.touched.peek().find((file) => file.seq === view.seq);
    if (edited && edited.ref !== focus.followed.peek()) focus.openFile(edited.ref);
    else if (kind !== "file") focus.asked.value = null;
  };
  const toDiff = () => kind !== "edit" && seq != null && focus.showEdit(seq);
  return (
    <div class="editor-views row">
      <button type="button" class="label" aria-pressed={kind === "file"} onClick={toFile}>
        {t.file}
      </button>
      <button type="button" class="label" aria-pressed={kind === "edit"} disabled={seq == null} onClick={toDiff}>
        {t.diff}
      </button>
      <button type="button" class="label" aria-pressed={kind === "changes"} onClick={() => focus.showChanges()}>
        {t.changes}
      </button>
    </div>
  );
}
