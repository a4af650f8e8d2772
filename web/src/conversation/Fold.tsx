import { type ComponentChildren, createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Tone } from "../ui/badges.tsx";

/** Whether what is folded or clipped within starts in full. */
export const Unfolded = createContext(false);

interface Props {
  tone?: Tone;
  line: ComponentChildren;
  /** Beside the line, and not part of its button. */
  beside?: ComponentChildren;
  children: ComponentChildren;
}

/** One line that opens. What is inside is not drawn until then. */
export function Fold({ tone = "plain", line, beside, children }: Props) {
  const [open, setOpen] = useState(useContext(Unfolded));
  return (
    <div class="fold" data-tone={tone}>
      <div class="row">
        <button type="button" class="fold-line row" aria-expanded={open} onClick={() => setOpen(!open)}>
          {line}
        </button>
        {beside}
      </div>
      {open && <div class="fold-body">{children}</div>}
    </div>
  );
}
