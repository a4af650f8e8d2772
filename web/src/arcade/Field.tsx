import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { theme } from "../state/settings.ts";
import type { Cabinet } from "./cabinet.ts";
import { canvasPen } from "./canvasPen.ts";
import { HEIGHT, INKS, type Ink, WIDTH } from "./game.ts";
import { join } from "./loop.ts";

/** Tail's own games are drawn every other tick, which halves their cost. */
const TICKS_A_PICTURE = { tail: 2, person: 1, paused: 1 };

/** The canvas. While `running`, it moves the cabinet's game on. */
export function Field({ cabinet, colour, running }: { cabinet: Cabinet; colour: string; running: boolean }) {
  const element = useRef<HTMLCanvasElement>(null);
  const paint = useRef(() => {});
  const match = cabinet.match.value;

  useLayoutEffect(() => {
    const canvas = element.current;
    const context = canvas?.getContext("2d", { alpha: false });
    if (!canvas || !context) return;
    const style = getComputedStyle(canvas);
    const read = (ink: Ink) => [ink, ink === "tail" ? style.color : style.getPropertyValue(`--${ink}`)];
    const pen = canvasPen(context, Object.fromEntries(INKS.map(read)), style.fontFamily);
    paint.current = () => {
      context.setTransform(canvas.width / WIDTH, 0, 0, canvas.height / HEIGHT, 0, 0);
      pen.rect(0, 0, WIDTH, HEIGHT, "sunken");
      match?.game.draw(match.state, pen);
    };
    paint.current();
  }, [match, colour, theme.value]);

  useLayoutEffect(() => (element.current ? keepSharp(element.current, () => paint.current()) : undefined), []);

  useEffect(() => {
    if (!running) return;
    let undrawn = 0;
    return join((ticks) => {
      const ended = cabinet.over.value;
      cabinet.advance(ticks);
      undrawn += ticks;
      if (ended || (undrawn < TICKS_A_PICTURE[cabinet.player.value] && !cabinet.over.value)) return;
      undrawn = 0;
      paint.current();
    });
  }, [cabinet, running]);

  return <canvas ref={element} style={{ color: colour }} />;
}

/** Gives a canvas one pixel for each of the screen's, also after a zoom or a move to another screen. */
function keepSharp(canvas: HTMLCanvasElement, paint: () => void): () => void {
  let screen: MediaQueryList | undefined;
  function fit() {
    screen?.removeEventListener("change", fit);
    screen = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    screen.addEventListener("change", fit);
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    paint();
  }
  const observer = new ResizeObserver(fit);
  observer.observe(canvas);
  return () => {
    observer.disconnect();
    screen?.removeEventListener("change", fit);
  };
}
