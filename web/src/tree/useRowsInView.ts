import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Rows drawn beyond each edge of the view. */
const SPARE = 12;

/** Which rows of a scrolling list to draw, and how many make a page. All rows have one height. */
export function useRowsInView() {
  const list = useRef<HTMLDivElement>(null);
  const [[first, last], setRange] = useState<[number, number]>([0, 60]);
  const rowHeight = () => list.current?.querySelector<HTMLElement>(".tree-row")?.getBoundingClientRect().height || 24;
  const measure = () => {
    const { scrollTop = 0, clientHeight = 0 } = list.current ?? {};
    const row = (pixels: number) => Math.floor(pixels / rowHeight());
    setRange([Math.max(0, row(scrollTop) - SPARE), row(scrollTop + clientHeight) + SPARE]);
  };
  const scrollTo = (index: number) => {
    const [element, height] = [list.current, rowHeight()];
    if (!element) return;
    element.scrollTop = Math.min(
      index * height,
      Math.max(element.scrollTop, (index + 2) * height - element.clientHeight),
    );
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (list.current) observer.observe(list.current);
    return () => observer.disconnect();
  }, []);
  const inView = Array.from({ length: last - first }, (_, offset) => first + offset);
  return { list, inView, page: Math.max(1, last - first - 2 * SPARE), measure, scrollTo };
}
