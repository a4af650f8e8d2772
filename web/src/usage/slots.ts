import type { UsageRow } from "../api/types.ts";
import { dayOf, daysLater, type Period } from "../state/period.ts";
import type { Step } from "./question.ts";

/** Idle time drawn before the first reply and after the last, and the most columns worth drawing idle ones among. */
const MOST_IDLE_SECONDS = 92 * 86_400;
const MOST_SLOTS = 1200;

/** The start of the period that comes so many after a date's own. Weeks start on Monday. */
const LATER = {
  daily: daysLater,
  weekly: (date: Date, steps: number) => daysLater(date, 7 * steps - ((date.getDay() + 6) % 7)),
  monthly: (date: Date, steps: number) => new Date(date.getFullYear(), date.getMonth() + steps),
};

/** A stretch of the time axis, and what was spent in it. */
export interface Slot extends Pick<UsageRow, "key" | "start" | "end"> {
  row?: UsageRow;
}

/** The report leaves out idle days, weeks and months. A time axis needs them, or a pause would not show. */
export function slotsOf(rows: UsageRow[], step: Step, period: Period, now: number): Slot[] {
  const busy = rows.map((row) => ({ key: row.key, start: row.start, end: row.end, row }));
  const [first, last] = [rows[0], rows.at(-1)];
  if (step === "blocks" || !first || !last) return busy;
  const from = Math.max(period.since ?? first.start, first.start - MOST_IDLE_SECONDS);
  const to = Math.max(last.end, Math.min(period.until ?? now, now, last.end + MOST_IDLE_SECONDS));
  const later = LATER[step];
  const byKey = new Map<string, Slot>(busy.map((slot) => [slot.key, slot]));
  const slots: Slot[] = [];
  for (let date = later(new Date(from * 1000), 0); date.getTime() < to * 1000; date = later(date, 1)) {
    if (slots.length === MOST_SLOTS) return busy;
    const key = dayOf(date).slice(0, step === "monthly" ? 7 : 10);
    slots.push(byKey.get(key) ?? { key, start: date.getTime() / 1000, end: later(date, 1).getTime() / 1000 });
  }
  return slots;
}
