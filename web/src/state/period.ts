const DAY_ALONE = /^\d{4}-\d\d-\d\d$/;
const LATEST = 2 ** 37;

/** As 2027-01-31, in the browser's time zone. */
export function dayOf(date: Date): string {
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part, place) => String(part).padStart(place ? 2 : 4, "0")).join("-");
}

/** By the calendar, since a day on which clocks change does not have 24 hours. */
export const daysLater = (date: Date, days: number) =>
  new Date(date.getFullYear(), date.getMonth(), date.getDate() + days);

/** An end of a period in Unix seconds, from a day in the browser's time zone or an ISO time. NaN if it is neither. */
export function bound(text: string | null, end: "since" | "until"): number | undefined {
  if (!text) return undefined;
  const wholeDay = DAY_ALONE.test(text);
  const date = new Date(wholeDay ? `${text}T00:00` : text);
  if (wholeDay ? dayOf(date) !== text : !DAY_ALONE.test(text.split("T")[0] ?? "")) return Number.NaN;
  const moment = wholeDay && end === "until" ? daysLater(date, 1) : date;
  return Math.min(LATEST, Math.max(0, moment.getTime() / 1000));
}

export interface Period {
  since?: number;
  until?: number;
}

export const periodOf = (query: URLSearchParams): Period => ({
  since: bound(query.get("since"), "since"),
  until: bound(query.get("until"), "until"),
});

export function faultOf({ since = 0, until = Number.POSITIVE_INFINITY }: Period) {
  if (Number.isNaN(since + until)) return "notADate";
  return since < until ? null : "endsFirst";
}
