import { type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

const MS_PER_CHARACTER = 9;
const SHORTEST_MS = 250;
const LONGEST_MS = 900;
/** Of a long edit only the start is typed, which is as much as fits in view. */
const MOST_TYPED = 1200;
export const GLOW_MS = 1400;

type Span = { from: number; to: number };

class Caret extends WidgetType {
  toDOM(): HTMLElement {
    return Object.assign(document.createElement("span"), { className: "caret" });
  }
}

const draw = StateEffect.define<DecorationSet>();
const UNTYPED = Decoration.replace({});
const UNTYPED_WITH_CARET = Decoration.replace({ widget: new Caret() });
const TYPING = Decoration.mark({ class: "typing" });
const TYPED = Decoration.mark({ class: "typed" });

export const typing = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) => effects.find((effect) => effect.is(draw))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** The document always holds the finished text. Typing only uncovers it, so there is never a backlog to work off. */
export class Typist {
  private readonly view: EditorView;
  private frame = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(view: EditorView) {
    this.view = view;
  }

  type(all: Span[], caret: boolean): void {
    const spans = all.filter(({ from, to }) => from < to);
    const total = Math.min(
      MOST_TYPED,
      spans.reduce((sum, { from, to }) => sum + to - from, 0),
    );
    const duration = Math.min(LONGEST_MS, Math.max(SHORTEST_MS, total * MS_PER_CHARACTER));
    const started = performance.now();
    const step = () => {
      const done = (performance.now() - started) / duration;
      if (done < 1) {
        this.draw(partly(spans, Math.floor(total * done), caret));
        this.frame = requestAnimationFrame(step);
      } else {
        this.draw(spans.map(({ from, to }) => TYPED.range(from, to)));
        this.timer = setTimeout(() => this.finish(), GLOW_MS);
      }
    };
    if (total) step();
  }

  finish(): void {
    cancelAnimationFrame(this.frame);
    clearTimeout(this.timer);
    if (this.view.state.field(typing, false)?.size) this.draw([]);
  }

  private draw(marks: Range<Decoration>[]): void {
    // A mark must not end between the two halves of one character.
    const whole = (at: number) => at - Number(/[\udc00-\udfff]/.test(this.view.state.sliceDoc(at, at + 1)));
    const ranges = marks.flatMap(({ from, to, value }) =>
      whole(from) < whole(to) ? value.range(whole(from), whole(to)) : [],
    );
    this.view.dispatch({ effects: draw.of(Decoration.set(ranges, true)) });
  }
}

function partly(spans: Span[], characters: number, caret: boolean): Range<Decoration>[] {
  let left = characters;
  return spans.flatMap(({ from, to }) => {
    const reached = Math.min(to, from + Math.max(0, left));
    const rest = caret && left >= 0 ? UNTYPED_WITH_CARET : UNTYPED;
    left -= to - from;
    return [
      ...(reached > from ? [TYPING.range(from, reached)] : []),
      ...(reached < to ? [rest.range(reached, to)] : []),
    ];
  });
}
