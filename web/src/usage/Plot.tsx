import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { linkTo } from "../state/route.ts";

const MARGIN = { top: 10, right: 6, bottom: 24, left: 50 };
const CHARACTER_PX = 7.5;
const LABEL_GAP_PX = 24;

export interface Column {
  key: string;
  /** Under the axis, where there is room. */
  tick: string;
  /** All that the tip says, for a screen reader. */
  spoken: string;
  href: string;
}

export interface Frame {
  /** The middle of a column. */
  x(place: number): number;
  y(value: number): number;
  columnWidth: number;
}

interface Props<C> {
  label: string;
  height: number;
  columns: readonly C[];
  ticks: readonly number[];
  format: (value: number) => string;
  draw: (frame: Frame) => ComponentChildren;
  tip: (column: C) => ComponentChildren;
}

/** Axes, and a link for each column that shows its values on hover and focus. It is one tab stop, walked by arrows. */
export function Plot<C extends Column>({ label, height, columns, ticks, format, draw, tip }: Props<C>) {
  const [room, width] = useWidth();
  const [pointedAt, pointAt] = useState<string | null>(null);
  const [focused, focus] = useState<string | null>(null);
  const columnWidth = Math.max(0, width - MARGIN.left - MARGIN.right) / columns.length;
  const floor = height - MARGIN.bottom;
  const x = (place: number) => MARGIN.left + (place + 0.5) * columnWidth;
  const y = (value: number) => floor - (value / (ticks.at(-1) || 1)) * (floor - MARGIN.top);
  const labelWidth = CHARACTER_PX * Math.max(...columns.map(({ tick }) => tick.length));
  const labelEvery = Math.ceil((labelWidth + LABEL_GAP_PX) / columnWidth);
  const labelled = (place: number) =>
    place % labelEvery === 0 && (!place || x(place) < width + MARGIN.right - labelWidth / 2);
  const shown = columns.findIndex(({ key }) => key === (pointedAt ?? focused));
  const tipped = columns[shown];
  const stop = columns.find(({ key }) => key === focused) ?? columns.at(-1);
  const onKeyDown = (event: KeyboardEvent, place: number) => {
    if (event.altKey || event.metaKey) return;
    const next = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: columns.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    pointAt(null);
    room.current?.querySelectorAll("a")[next]?.focus();
  };
  return (
    <div class="plot" ref={room} style={{ height: `${height}px` }} onPointerLeave={() => pointAt(null)}>
      <svg width={width} height={height} aria-hidden="true">
        {ticks.map((value) => (
          <g key={value}>
            <line class={value ? "rule" : "floor"} x1={MARGIN.left} x2={width} y1={y(value)} y2={y(value)} />
            <text x={MARGIN.left - 8} y={y(value) + 4} text-anchor="end">
              {format(value)}
            </text>
          </g>
        ))}
        {columns.map(
          ({ key, tick }, place) =>
            labelled(place) && (
              <text key={key} x={x(place)} y={height - 6} text-anchor="middle">
                {tick}
              </text>
            ),
        )}
        {draw({ x, y, columnWidth })}
      </svg>
      <nav aria-label={label} style={{ inset: `0 ${MARGIN.right}px ${MARGIN.bottom}px ${MARGIN.left}px` }}>
        {columns.map((column, place) => (
          <a
            key={column.key}
            href={linkTo(column.href).href}
            onClick={linkTo(column.href).onClick}
            tabIndex={column === stop ? 0 : -1}
            onPointerMove={() => pointAt(column.key)}
            onFocus={() => focus(column.key)}
            onBlur={() => focus(null)}
            onKeyDown={(event) => onKeyDown(event, place)}
          >
            <span class="unseen">{column.spoken}</span>
          </a>
        ))}
      </nav>
      {tipped && (
        <div
          class="tip"
          aria-hidden="true"
          style={{
            "--before": `${x(shown) - columnWidth / 2}px`,
            "--after": `${x(shown) + columnWidth / 2}px`,
          }}
          data-side={x(shown) > width / 2 ? "before" : "after"}
        >
          {tip(tipped)}
        </div>
      )}
    </div>
  );
}

/** Drawn at its true size, since a scaled drawing would scale its text too. */
function useWidth() {
  const room = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = room.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    setWidth(element.clientWidth);
    return () => observer.disconnect();
  }, []);
  return [room, width] as const;
}
