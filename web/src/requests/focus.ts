import { useLayoutEffect, useRef } from "preact/hooks";

/** When an element goes with the focus in it, that passes to what held it, and never to another card's button. */
export function useFocusHandedUp() {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = ref.current;
    const holders = [element?.parentElement?.closest<HTMLElement>('[tabindex="-1"]'), element?.closest("main")];
    return () => {
      if (!element?.contains(document.activeElement)) return;
      queueMicrotask(() => holders.find((holder) => holder?.isConnected)?.focus({ preventScroll: true }));
    };
  }, []);
  return ref;
}
