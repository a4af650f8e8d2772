import { Compartment, EditorState, type Extension, type Range } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter, highlightSpecialChars } from "@codemirror/view";
import { sharedEnds } from "../../ui/sharedEnds.ts";
import type { Line, Sheet } from "../sheet.ts";
import { bracketColours } from "./brackets.ts";
import { languageOf } from "./languages.ts";
import { look } from "./look.ts";
import { Typist, typing } from "./typing.ts";

interface Options {
  label: string;
  edit?: number;
  still: boolean;
  type: boolean;
  caret: boolean;
}

const SIGNS = { added: "+", removed: "−", fresh: "+", cut: "−", gap: "⋯" };
const READ_ONLY = [EditorState.readOnly.of(true), EditorView.editable.of(false), EditorView.lineWrapping];
/** By itself, CodeMirror also scrolls everything around the editor, such as the wall. */
const scrollOnlyItself = EditorView.scrollHandler.of((view, { head }, { yMargin }) => {
  view.scrollDOM.scrollTop = view.lineBlockAt(head).top - yMargin;
  return true;
});

class Margin extends GutterMarker {
  private readonly line: Omit<Line, "text">;

  constructor(line: Omit<Line, "text">) {
    super();
    this.line = line;
    this.elementClass = line.kind ? `margin-${line.kind}` : "";
  }

  override eq({ line }: Margin): boolean {
    return line.number === this.line.number && line.kind === this.line.kind;
  }

  override toDOM(): Node {
    const { number, kind, caption } = this.line;
    return document.createTextNode(`${number ?? ""} ${kind && !caption ? SIGNS[kind] : " "}`);
  }
}

/** The margin and the colours of whole lines. */
function lineMarks({ lines }: Sheet): Extension {
  const marks: Range<Decoration>[] = [];
  let [at, highest] = [0, 0];
  for (const { text, kind, number, caption } of lines) {
    const attributes = caption ? { "data-caption": caption } : undefined;
    if (kind) marks.push(Decoration.line({ class: `line-${kind}`, attributes }).range(at));
    at += text.length + 1;
    highest = Math.max(highest, number ?? 0);
  }
  const margin = gutter({
    lineMarker: (view, { from }) => new Margin(lines[view.state.doc.lineAt(from).number - 1] ?? {}),
    initialSpacer: () => new Margin({ number: Math.max(highest, 100) }),
  });
  return [margin, EditorView.decorations.of(Decoration.set(marks))];
}

/** The smallest single change from one text to another, so that the scroll position and the parse survive. */
function difference(old: string, text: string) {
  const { head, tail } = sharedEnds(old, text);
  return { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
}

export class CodeView {
  private readonly view: EditorView;
  private readonly typist: Typist;
  private readonly marks = new Compartment();
  private readonly language = new Compartment();
  private path: string | undefined;
  private edit: number | undefined;
  /** The line at which the latest edit starts, or 0. */
  private editLine = 0;
  private height = 0;
  private readonly resizes = new ResizeObserver(() => this.keepEditInView());

  constructor(root: ShadowRoot) {
    this.view = new EditorView({ parent: root, root });
    this.typist = new Typist(this.view);
    this.resizes.observe(this.view.scrollDOM);
  }

  show(sheet: Sheet, { label, edit, still, type, caret }: Options): void {
    const { view } = this;
    const text = sheet.lines.map((line) => line.text).join("\n");
    const marks = [lineMarks(sheet), EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" })];
    const opened = sheet.path !== this.path;
    const edited = opened || edit !== this.edit;
    [this.path, this.edit] = [sheet.path, edit];
    if (opened) this.open(sheet.path, text, marks);
    else {
      const old = view.state.doc.toString();
      if (edited || old !== text) this.typist.finish();
      view.dispatch({ changes: difference(old, text), effects: this.marks.reconfigure(marks) });
    }
    if (edited) this.editLine = 0;
    if (!edited || edit === undefined) return;
    const { doc } = view.state;
    const first = sheet.lines.findIndex(({ kind }) => kind === "fresh" || kind === "cut");
    this.editLine = first + 1;
    if (first >= 0 && (opened || !still)) this.reveal(doc.line(first + 1).from);
    const ranges = sheet.typed.map(({ line, column, endLine, endColumn }) => ({
      from: doc.line(line + 1).from + column,
      to: doc.line(endLine + 1).from + endColumn,
    }));
    if (type) this.typist.type(ranges, caret);
  }

  destroy(): void {
    this.path = undefined;
    this.typist.finish();
    this.resizes.disconnect();
    this.view.destroy();
  }

  private open(path: string, doc: string, marks: Extension): void {
    this.typist.finish();
    const fixed = [READ_ONLY, scrollOnlyItself, look, highlightSpecialChars(), bracketColours, typing];
    this.view.setState(EditorState.create({ doc, extensions: [fixed, this.marks.of(marks), this.language.of([])] }));
    this.view.scrollDOM.scrollTop = 0;
    // Text whose language does not load stays plain.
    languageOf(path)?.then(
      (language) => this.path === path && this.view.dispatch({ effects: this.language.reconfigure(language) }),
      () => {},
    );
  }

  /** A rising console must not cover an edit that was in view. */
  private keepEditInView(): void {
    const { scrollDOM, state } = this.view;
    const before = this.height;
    this.height = scrollDOM.clientHeight;
    if (this.height >= before || !this.editLine || this.editLine > state.doc.lines) return;
    const { from } = state.doc.line(this.editLine);
    const below = this.view.lineBlockAt(from).top - scrollDOM.scrollTop;
    if (below >= 0 && below < before) this.reveal(from);
  }

  /** Scrolls only if the place is not already in the upper part of the view. */
  private reveal(at: number): void {
    const { scrollTop, clientHeight } = this.view.scrollDOM;
    const below = this.view.lineBlockAt(at).top - scrollTop;
    if (below >= 0 && below < clientHeight * 0.6) return;
    this.view.dispatch({ effects: EditorView.scrollIntoView(at, { y: "start", yMargin: clientHeight / 4 }) });
  }
}
