import { syntaxTree } from "@codemirror/language";
import { type EditorState, Prec, RangeSetBuilder, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** Depth is counted from the top of the file, so colours stop after this many characters. */
const FURTHEST = 200_000;
const NOT_CODE = /string|comment|regexp|char|text|paragraph|document/i;
const DEPTHS = [1, 2, 3].map((depth) => Decoration.mark({ class: `bracket-${depth}` }));

function colour(state: EditorState): DecorationSet {
  const tree = syntaxTree(state);
  const marks = new RangeSetBuilder<Decoration>();
  let depth = 0;
  for (const { 0: bracket, index } of state.sliceDoc(0, Math.min(tree.length, FURTHEST)).matchAll(/[()[\]{}]/g)) {
    if (NOT_CODE.test(tree.resolveInner(index, 1).name)) continue;
    const opens = "([{".includes(bracket);
    if (!opens) depth = Math.max(0, depth - 1);
    const mark = DEPTHS[depth % DEPTHS.length];
    if (mark) marks.add(index, index + 1, mark);
    if (opens) depth += 1;
  }
  return marks.finish();
}

export const bracketColours = StateField.define<DecorationSet>({
  create: colour,
  update: (marks, { state, startState }) => (syntaxTree(state) === syntaxTree(startState) ? marks : colour(state)),
  // The highest precedence makes the innermost element, whose colour wins.
  provide: (field) => Prec.highest(EditorView.decorations.from(field)),
});
