import { useEffect, useRef } from "preact/hooks";
import { motion, rain } from "../state/settings.ts";
import "./effects.css";

const GLYPHS = "01<>{}[]$#=+*/;:";
const CELL_PX = 14;
const FRAME_MS = 125;
const TRAIL = 7;
/** The least length of a column's round, so that a low strip has gaps between its drops too. */
const LEAST_ROWS = 40;

/** Fills room that nothing else wants, so that it never falls behind text. */
export function Rain() {
  return <div class="rain">{rain.value && motion.value && <Drops />}</div>;
}

function Drops() {
  const element = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const heads: number[] = [];
    const timer = setInterval(() => element.current && draw(element.current, heads), FRAME_MS);
    return () => clearInterval(timer);
  }, []);
  return <canvas ref={element} />;
}

function draw(canvas: HTMLCanvasElement, heads: number[]): void {
  // Setting the size also clears it.
  canvas.width = canvas.clientWidth;
  canvas.height = canvas.clientHeight;
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const { color, fontFamily } = getComputedStyle(canvas);
  pen.fillStyle = color;
  pen.font = `${CELL_PX - 3}px ${fontFamily}`;
  const rows = Math.ceil(canvas.height / CELL_PX);
  const round = Math.max(rows + TRAIL, LEAST_ROWS);
  for (let column = 0; column * CELL_PX < canvas.width; column++) {
    const head = ((heads[column] ?? Math.floor(Math.random() * round)) + 1) % round;
    heads[column] = head;
    for (let row = Math.max(head - TRAIL + 1, 1); row <= Math.min(head, rows); row++) {
      pen.globalAlpha = 1 - (head - row) / TRAIL;
      pen.fillText(GLYPHS.charAt((column * 7 + row * row) % GLYPHS.length), column * CELL_PX, row * CELL_PX);
    }
  }
}
