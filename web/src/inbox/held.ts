import { useRef } from "preact/hooks";
import { usePointing } from "../ui/usePointing.ts";

/**
 * Under a pointer or a finger, items keep their order and their room. One that goes leaves a gap, and a new one joins
 * the end. Returns the ids to draw, whether they are held, and the handlers for the list.
 */
export function useHeld(ids: string[]) {
  const [pointing, events] = usePointing();
  const order = useRef(ids);
  const held = pointing && ids.length > 0;
  order.current = held ? [...new Set([...order.current, ...ids])] : ids;
  const point = (event: PointerEvent) => {
    events.onPointerMove();
    keepRoom(event.currentTarget as HTMLElement, event.clientY);
  };
  return [
    order.current,
    held,
    { ...events, onPointerOver: point, onPointerMove: point, onPointerDown: point },
  ] as const;
}

/** Nothing may shrink, and what is above the pointer may not grow either. The style sheet reads these. */
function keepRoom(list: HTMLElement, pointerY: number): void {
  const boxes = [...list.children].map((item) => [item as HTMLElement, item.getBoundingClientRect()] as const);
  for (const [item, { height, bottom }] of boxes) {
    item.style.setProperty("--room", `${height}px`);
    item.toggleAttribute("data-above", bottom <= pointerY);
  }
}
