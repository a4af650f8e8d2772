import { shellWords } from "../words/shell.ts";
import type { Share } from "./arrangement.ts";

const STEP_PERCENT = 2;
/** For each edge of a pane: the side that stays put, and the keys that grow and shrink it. */
const EDGES = {
  right: { fixed: "left", grow: "ArrowRight", shrink: "ArrowLeft" },
  left: { fixed: "right", grow: "ArrowLeft", shrink: "ArrowRight" },
  top: { fixed: "bottom", grow: "ArrowUp", shrink: "ArrowDown" },
} as const;

interface Props {
  pane: string;
  edge: keyof typeof EDGES;
  share: Share;
  collapse: () => void;
  onResize?: () => void;
}

/** The handle on one edge of the pane that it is in. */
export function Splitter({ pane, edge, share, collapse, onResize }: Props) {
  const t = shellWords();
  const { percent, usual, least, most } = share;
  const { fixed, grow, shrink } = EDGES[edge];
  const extent = edge === "top" ? "height" : "width";
  const boxOf = (handle: Element, selector: string) => (handle.closest(selector) ?? handle).getBoundingClientRect();
  const toPercent = (handle: Element, pixels: number) => (100 * pixels) / boxOf(handle, ".layout")[extent];
  const resize = (to: number) => {
    percent.value = Math.round(Math.min(Math.max(to, least), most) * 10) / 10;
    onResize?.();
  };
  return (
    // biome-ignore lint/a11y/useSemanticElements: a rule cannot be moved
    <div
      class={`splitter at-${edge}`}
      role="separator"
      tabIndex={0}
      title={t.resizeHelp}
      aria-label={t.resize(pane)}
      aria-orientation={edge === "top" ? "horizontal" : "vertical"}
      aria-valuenow={percent.value}
      aria-valuemin={least}
      aria-valuemax={most}
      onPointerDown={(event) => event.button === 0 && event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ currentTarget: handle, pointerId, clientX, clientY }) => {
        if (!handle.hasPointerCapture(pointerId)) return;
        const pixels = (edge === "top" ? clientY : clientX) - boxOf(handle, ".pane")[fixed];
        resize(toPercent(handle, edge === "right" ? pixels : -pixels));
      }}
      onDblClick={() => (percent.value === usual ? collapse() : resize(usual))}
      onKeyDown={(event) => {
        // A pane's least size may hold it above its share, and a step must still show.
        const shown = toPercent(event.currentTarget, boxOf(event.currentTarget, ".pane")[extent]);
        if (event.key === grow) resize(Math.max(shown, percent.value) + STEP_PERCENT);
        else if (event.key === shrink) resize(Math.min(shown, percent.value) - STEP_PERCENT);
        else if (event.key === "Home") resize(least);
        else if (event.key === "End") resize(most);
        else if (event.key === "Enter") collapse();
        else return;
        event.preventDefault();
      }}
    />
  );
}
