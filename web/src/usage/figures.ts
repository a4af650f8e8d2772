import type { Spent, UsageRow } from "../api/types.ts";
import { costWords, NOTHING, totalTokens } from "../session/spend.ts";
import { catalog } from "../state/catalog.ts";
import { words } from "../words/index.ts";
import { compact } from "../words/numbers.ts";
import type { Measure, Step } from "./question.ts";

export const amountOf = (spent: Spent, measure: Measure) =>
  measure === "cost" ? (spent.cost_usd ?? 0) : totalTokens(spent.tokens);

export const costOf = (spent: Spent) => costWords(spent.cost_usd, spent.unpriced_tokens);
export const amountWords = (spent: Spent, measure: Measure) =>
  measure === "cost" ? costOf(spent) : compact(totalTokens(spent.tokens));

export const orNothing = (value: number | null | undefined, write: (value: number) => string) =>
  value == null ? NOTHING : write(value);

/** Rounded down, so that only all of it is 100%. */
export const percent = (share: number | null | undefined) =>
  share == null ? NOTHING : `${(Math.floor(share * 1000 + 1e-9) / 10).toFixed(1)}%`;

export const agentLabel = (agent: string) =>
  catalog.info.value?.places.find(({ source }) => source === agent)?.source_label ?? agent;

export const agentsOf = ({ agents }: UsageRow) => agents.map(agentLabel).join(", ");

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const DAY = { month: "short", day: "numeric" } as const;
const FORMATS = {
  daily: { tick: DAY, full: { ...DAY, weekday: "short", year: "numeric" } },
  weekly: { tick: DAY, full: { ...DAY, year: "numeric" } },
  monthly: { tick: { month: "short", year: "numeric" }, full: { month: "long", year: "numeric" } },
  blocks: { tick: { ...DAY, ...CLOCK }, full: { ...DAY, ...CLOCK } },
} as const;

/** Names stretches of time. Making a format is slow, so it is made once for many. */
export function timeNamer(step: Step, length: "tick" | "full") {
  const format = new Intl.DateTimeFormat(words().locale, FORMATS[step][length]);
  if (step === "weekly" && length === "full") {
    return ({ start, end }: { start: number; end: number }) => format.formatRange(start * 1000, end * 1000 - 1);
  }
  const clock = new Intl.DateTimeFormat(words().locale, CLOCK);
  return ({ start, end }: { start: number; end: number }) =>
    format.format(start * 1000) + (step === "blocks" && length === "full" ? ` – ${clock.format(end * 1000)}` : "");
}
