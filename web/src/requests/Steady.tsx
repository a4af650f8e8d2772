import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

/** Longer than it takes to see a change and hold back a finger, and than the gap in a double-click. */
const SETTLE_MS = 600;
const LOOK_EVERY_MS = 100;

interface Place {
  x: number;
  y: number;
  /** How far down the page it is, which a person's own scrolling does not change. */
  depth: number;
  /** How far the lists around it can scroll. */
  room: number;
}

function placeOf(element: Element): Place {
  const { x, y } = element.getBoundingClientRect();
  let [depth, room] = [y, 0];
  for (let around = element.parentElement; around; around = around.parentElement) {
    depth += around.scrollTop;
    if (getComputedStyle(around).overflowY === "auto") room += around.scrollHeight - around.clientHeight;
  }
  return { x: Math.round(x), y: Math.round(y), depth, room };
}

/** Other than by a person's own scrolling. A list that gets shorter scrolls by itself. */
function hasMoved(was: Place, is: Place): boolean {
  const scrolledByHand = Math.abs(was.depth - is.depth) <= 1 && is.room >= was.room;
  return was.x !== is.x || (was.y !== is.y && !scrolledByHand);
}

/** Knows for how long an element has been in view, and for how long in one place. */
class Watch {
  private shownAt = performance.now();
  private movedAt = this.shownAt;
  private place: Place | undefined;

  /** A window that comes to the front shows what it holds for the first time. */
  showAnew(): void {
    this.shownAt = this.movedAt = performance.now();
  }

  isStill(element: Element): boolean {
    const [was, is] = [this.place, placeOf(element)];
    this.place = is;
    if (!was || document.hidden) this.showAnew();
    else if (hasMoved(was, is)) this.movedAt = performance.now();
    return performance.now() - this.movedAt >= SETTLE_MS;
  }

  get isKnown(): boolean {
    return performance.now() - this.shownAt >= SETTLE_MS;
  }
}

interface Props {
  class: string;
  /** Whether something else still stands in the way. */
  blocked?: boolean;
  onPress: () => void;
  /** A press came too soon, and was dropped. */
  onEarly: () => void;
  children: ComponentChildren;
}

/** A button that takes no press which may have been meant for what was in its place a moment ago. */
export function SteadyButton({ class: kind, blocked = false, onPress, onEarly, children }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  const watch = useMemo(() => new Watch(), []);
  const pressedStill = useRef(true);
  const [still, setStill] = useState(false);
  const isStill = () => button.current !== null && watch.isStill(button.current);
  useLayoutEffect(() => {
    const look = () => setStill(isStill());
    const showAnew = () => watch.showAnew();
    look();
    const timer = setInterval(look, LOOK_EVERY_MS);
    document.addEventListener("visibilitychange", showAnew);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", showAnew);
    };
  }, []);
  const onClick = ({ detail: clicks }: MouseEvent) => {
    // A key goes to the button wherever that is. The second click of a double-click belongs to the first.
    const meant = clicks === 0 ? watch.isKnown : clicks === 1 && pressedStill.current && isStill();
    pressedStill.current = true;
    if (blocked) return;
    if (meant) onPress();
    else onEarly();
  };
  return (
    <button
      ref={button}
      type="button"
      class={`button ${kind}`}
      aria-disabled={blocked || !still}
      onPointerDown={() => (pressedStill.current = isStill())}
      onKeyDown={(event) => event.repeat && event.key !== "Tab" && event.preventDefault()}
      onClick={onClick}
    >
      {children}
    </button>
  );
}
