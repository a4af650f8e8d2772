import { useRef, useState } from "preact/hooks";

/** A pointer that has been left lying on the list must not hide a session that needs you. */
const POINTER_AT_REST_MS = 10_000;

/** Whether a pointer is at work over a list, and the handlers that tell. */
export function usePointing() {
  const [pointing, setPointing] = useState(false);
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  const point = () => {
    setPointing(true);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setPointing(false), POINTER_AT_REST_MS);
  };
  // A finger leaves each time that it lifts, and is about to come down again.
  const leave = ({ pointerType }: PointerEvent) => pointerType === "mouse" && setPointing(false);
  return [pointing, { onPointerMove: point, onPointerDown: point, onPointerLeave: leave }] as const;
}
