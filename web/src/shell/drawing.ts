import { options } from "preact";

/** Updates come in bursts, so they are drawn once a frame, and not at all in a hidden tab. */
export function paceDrawing() {
  let drawWhatWaits = () => {};
  options.debounceRendering = (draw) => {
    drawWhatWaits = draw;
    requestAnimationFrame(draw);
  };
  // An edit is drawn at once: an Enter in the same frame would act on the values before it.
  addEventListener("change", () => drawWhatWaits());
  // Only typing. Drawing between a list's `input` and its `change` would put its old choice back.
  addEventListener("input", (event) => event instanceof InputEvent && drawWhatWaits());
}
