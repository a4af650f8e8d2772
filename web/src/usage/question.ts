import { asQuery } from "../api/client.ts";
import type { Grouping, Split, UsageRow } from "../api/types.ts";
import { machine } from "../fleet/machine.ts";
import { dayOf, daysLater, type Period, periodOf } from "../state/period.ts";
import { amended, routedQuery, sessionPath } from "../state/route.ts";

export const GROUPINGS: Grouping[] = ["daily", "weekly", "monthly", "session", "project", "model", "blocks"];
export const SPLITS: Split[] = ["model", "agent"];
export const PRESETS = ["1", "7", "30", "90", "all"] as const;
export const MEASURES = ["cost", "tokens"] as const;
export type Measure = (typeof MEASURES)[number];
export type Step = Extract<Grouping, "daily" | "weekly" | "monthly" | "blocks">;
/** Up to two days, give or take a change of the clocks, are drawn as blocks: two bars would say little. */
const SHORT_SECONDS = 49 * 3600;

export const isStep = (by: Grouping): by is Step => ["daily", "weekly", "monthly", "blocks"].includes(by);

/** What the address asks for. */
export function readQuestion() {
  const query = routedQuery.value;
  const oneOf = <T>(name: string, options: readonly T[], usual: T) =>
    options.find((option) => option === query.get(name)) ?? usual;
  const by = oneOf("by", GROUPINGS, "daily");
  const preset = query.has("since") || query.has("until") ? null : oneOf("days", PRESETS, "30");
  const today = new Date();
  const lastDays = (days: number) => ({ since: daysLater(today, 1 - days).getTime() / 1000 });
  const period: Period = !preset ? periodOf(query) : preset === "all" ? {} : lastDays(Number(preset));
  const short = (period.until ?? today.getTime() / 1000) - (period.since ?? 0) <= SHORT_SECONDS;
  const step: Step = isStep(by) ? by : short ? "blocks" : "daily";
  const filters = {
    agent: query.get("agent"),
    project: query.get("project"),
    model: query.get("model"),
    host: machine.value,
  };
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return {
    by,
    step,
    preset,
    period,
    zone,
    filtered: Object.values(filters).some(Boolean),
    split: oneOf("split", SPLITS, "model"),
    measure: oneOf<Measure>("measure", MEASURES, "cost"),
    ask: (more: Parameters<typeof asQuery>[0]) => asQuery({ ...period, ...filters, zone, ...more }),
  };
}
export type Question = ReturnType<typeof readQuestion>;

/** Where a click on a row or its bar leads: to a closer look at it. */
export function closerLook(by: Grouping, row: Pick<UsageRow, "key" | "start" | "end"> & { agents?: string[] }): string {
  const at = (seconds: number) => new Date(seconds * 1000);
  if (by === "session") return sessionPath(row.key);
  if (by === "project" || by === "model") return amended({ by: "session", [by]: row.key });
  if (by === "blocks") {
    const times = { days: null, since: at(row.start).toISOString(), until: at(row.end).toISOString() };
    // Two agents' blocks can overlap.
    return amended({ by: "session", agent: row.agents?.[0], ...times });
  }
  const days = { days: null, since: dayOf(at(row.start)), until: dayOf(at(row.end - 1)) };
  return amended({ by: by === "daily" ? "session" : "daily", ...days });
}
