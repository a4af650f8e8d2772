import { motion } from "../state/settings.ts";
import type { Companion } from "./companion.ts";

const NEAR_PIXELS = 130;
/** Nearer than this, the pupil comes back to the middle. */
const REACH_PIXELS = 90;
const LOOK_MS = 70;
const LOSES_INTEREST_MS = 2500;
const BLINK_MS = 130;

/** The Tails on the page. One listener serves them all, and measures them all before it moves any. */
const onlookers = new Map<HTMLElement, Companion>();
let pointer = { x: 0, y: 0 };
let looking = false;
let interest: ReturnType<typeof setTimeout> | undefined;

function look(): void {
  looking = false;
  const boxes = [...onlookers].map(([figure, tail]) => ({ figure, tail, box: figure.getBoundingClientRect() }));
  for (const { figure, tail, box } of boxes) {
    const [x, y] = [pointer.x - box.x - box.width / 2, pointer.y - box.y - box.height / 2];
    const distance = Math.hypot(x, y);
    if (distance < NEAR_PIXELS) tail.attend();
    const share = (part: number) => (part / Math.max(distance, REACH_PIXELS)).toFixed(1);
    if (motion.peek()) figure.style.cssText = `--look-x: ${share(x)}; --look-y: ${share(y)}`;
  }
  clearTimeout(interest);
  interest = setTimeout(() => {
    for (const figure of onlookers.keys()) figure.style.cssText = "";
  }, LOSES_INTEREST_MS);
}

function onMove({ clientX: x, clientY: y }: PointerEvent): void {
  pointer = { x, y };
  if (!looking) setTimeout(look, LOOK_MS);
  looking = true;
}

export function followPointer(figure: HTMLElement, tail: Companion): () => void {
  onlookers.set(figure, tail);
  addEventListener("pointermove", onMove, { passive: true });
  return () => {
    onlookers.delete(figure);
    if (!onlookers.size) removeEventListener("pointermove", onMove);
  };
}

/** Two frames every few seconds. An endless CSS animation would keep the browser drawing. */
export function blink(figure: HTMLElement): () => void {
  let timer: ReturnType<typeof setTimeout>;
  const set = (shut: boolean) => {
    figure.toggleAttribute("data-blink", shut);
    timer = setTimeout(() => set(!shut), shut ? BLINK_MS : 3500 + Math.random() * 4000);
  };
  set(false);
  return () => {
    clearTimeout(timer);
    figure.removeAttribute("data-blink");
  };
}

/** The Tail that would play if a person asked: the first that can be seen. */
export function firstInView(): Companion | undefined {
  const top = (figure: HTMLElement) => figure.getBoundingClientRect().top;
  const all = [...onlookers].filter(([figure]) => top(figure) > 0).sort(([a], [b]) => top(a) - top(b));
  return (all.find(([, tail]) => tail.mood.peek() !== "calling") ?? all[0])?.[1];
}
