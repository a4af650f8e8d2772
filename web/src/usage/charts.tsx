import type { Split, UsagePart } from "../api/types.ts";
import { costWords } from "../session/spend.ts";
import { words } from "../words/index.ts";
import { compact } from "../words/numbers.ts";
import { usageWords } from "../words/usage.ts";
import { agentLabel, amountOf, amountWords, percent, timeNamer } from "./figures.ts";
import { type Frame, Plot } from "./Plot.tsx";
import { closerLook, type Measure, type Step } from "./question.ts";
import { ticks } from "./scale.ts";
import type { Slot } from "./slots.ts";

/** Any further series share one colour. */
const COLOURS = 6;
const WIDEST_BAR_PX = 56;

interface Props {
  slots: Slot[];
  step: Step;
}

function columnsOf({ slots, step }: Props, says: (slot: Slot) => string) {
  const [tick, full] = [timeNamer(step, "tick"), timeNamer(step, "full")];
  return slots.map((slot) => ({
    ...slot,
    tick: tick(slot),
    name: full(slot),
    spoken: full(slot) + words().colon + (slot.row ? says(slot) : usageWords().idle),
    href: closerLook(step, slot.row ?? slot),
  }));
}

/** The models or agents with their sums, largest first. */
function seriesOf(slots: Slot[], measure: Measure) {
  const sums = new Map<string, { amount: number; unpriced: boolean }>();
  for (const part of slots.flatMap(({ row }) => row?.parts ?? [])) {
    const { amount = 0, unpriced = false } = sums.get(part.name) ?? {};
    sums.set(part.name, { amount: amount + amountOf(part, measure), unpriced: unpriced || part.unpriced_tokens > 0 });
  }
  return [...sums].map(([name, sum]) => ({ name, ...sum })).sort((a, b) => b.amount - a.amount);
}

export function SpendChart({ split, measure, ...axis }: Props & { split: Split; measure: Measure }) {
  const u = usageWords();
  const series = seriesOf(axis.slots, measure);
  const ranks = new Map(series.map(({ name }, rank) => [name, rank]));
  const rankOf = ({ name }: Pick<UsagePart, "name">) => ranks.get(name) ?? 0;
  const colour = (part: Pick<UsagePart, "name">) => Math.min(rankOf(part), COLOURS);
  const label = ({ name }: Pick<UsagePart, "name">) => (split === "agent" ? agentLabel(name) : name);
  const partsOf = ({ row }: Slot) => row?.parts.toSorted((a, b) => rankOf(a) - rankOf(b)) ?? [];
  const total = ({ row }: Slot) => (row ? amountWords(row, measure) : u.idle);
  const columns = columnsOf(axis, (slot) =>
    [total(slot), ...partsOf(slot).map((part) => `${label(part)} ${amountWords(part, measure)}`)].join(", "),
  );
  const bars = ({ x, y, columnWidth }: Frame) => {
    const width = Math.min(WIDEST_BAR_PX, columnWidth * 0.72);
    return axis.slots.flatMap((slot, place) => {
      let below = 0;
      return partsOf(slot).map((part) => {
        const floor = y(below);
        below += amountOf(part, measure);
        const height = floor - y(below);
        return (
          <rect
            key={`${slot.key} ${part.name}`}
            data-series={colour(part)}
            x={x(place) - width / 2}
            y={y(below)}
            width={width}
            // The gap tells parts apart without their colours.
            height={height > 3 ? height - 1 : height}
            rx={1.5}
          />
        );
      });
    });
  };
  return (
    <>
      <Plot
        label={u.overTime[measure]}
        height={240}
        columns={columns}
        ticks={ticks(Math.max(...axis.slots.map(({ row }) => (row ? amountOf(row, measure) : 0))))}
        format={(value) => (measure === "cost" ? "$" : "") + compact(value)}
        draw={bars}
        tip={(column) => (
          <>
            <p class="row">
              {column.name} <strong class="push">{total(column)}</strong>
            </p>
            {partsOf(column)
              .toReversed()
              .map((part) => (
                <p key={part.name} class="row">
                  <span class="key" data-series={colour(part)} />
                  <span class="ellipsis">{label(part)}</span>
                  <span class="mono push">{amountWords(part, measure)}</span>
                </p>
              ))}
          </>
        )}
      />
      <ul class="series">
        {series.map((one) => (
          <li key={one.name} class="row">
            <span class="key" data-series={colour(one)} />
            <span class="ellipsis">{label(one)}</span>
            <span class="mono">
              {measure === "cost" ? costWords(one.amount, Number(one.unpriced)) : compact(one.amount)}
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}

export function CacheChart(axis: Props) {
  const u = usageWords();
  const line = ({ x, y, columnWidth }: Frame) => {
    const points = axis.slots.flatMap(({ row }, place) =>
      row?.cache_hit_rate == null ? [] : [[x(place), y(row.cache_hit_rate)] as const],
    );
    const along = points.join(" ");
    return (
      <g class="rate">
        {points[0] && <polygon points={`${points[0][0]},${y(0)} ${along} ${points.at(-1)?.[0]},${y(0)}`} />}
        <polyline points={along} />
        {points.map(([cx, cy]) => (
          <circle key={cx} cx={cx} cy={cy} r={Math.max(1, Math.min(3, columnWidth / 3))} />
        ))}
      </g>
    );
  };
  return (
    <Plot
      label={u.cacheRate}
      height={248}
      columns={columnsOf(axis, ({ row }) => percent(row?.cache_hit_rate))}
      ticks={ticks(1)}
      format={(share) => `${share * 100}%`}
      draw={line}
      tip={({ name, row }) => (
        <>
          <p class="row">
            {name} <strong class="push">{row ? percent(row.cache_hit_rate) : u.idle}</strong>
          </p>
          {row &&
            (["cache_read", "cache_write", "input"] as const).map((kind) => (
              <p key={kind} class="row">
                {words().tokenKind[kind]} <span class="mono push">{compact(row.tokens[kind])}</span>
              </p>
            ))}
        </>
      )}
    />
  );
}
