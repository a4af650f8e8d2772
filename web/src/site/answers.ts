import type { EditPage, EventPage, Session, SessionList, TurnSummary, UsageReport } from "../api/types.ts";
import { dayOf, daysLater } from "../state/period.ts";
import type { Player } from "./player.ts";

const DAY = 86_400;

/** The recorded answer to a read, as JSON. Of a list that was recorded whole, the part that is asked for. */
export function answer(player: Player, path: string, query: URLSearchParams): string | undefined {
  if (path === "usage") return usage(player, query);
  const found = find(player.answers, path, query);
  return found ? player.json(found) : undefined;
}

function find(answers: Player["answers"], path: string, query: URLSearchParams): unknown {
  const number = (name: string, usual: number) => Number(query.get(name) ?? usual);
  const before = number("before", Infinity);
  const [, list = "", kind, seq] = /^(sessions\/[^/]+\/(events|edits|turns))(?:\/(\d+))?$/.exec(path) ?? [];
  const whole = answers.get(list);
  if (whole && kind === "turns") return (whole as TurnSummary[]).findLast((turn) => turn.first_seq <= Number(seq));
  if (whole && kind === "events") {
    const events = (whole as EventPage).events.filter((event) => event.seq < before);
    if (seq) return events.find((event) => event.seq === Number(seq));
    const limit = number("limit", Infinity);
    return { events: events.slice(-limit), more: events.length > limit } satisfies EventPage;
  }
  if (whole && kind === "edits") {
    const edits = (whole as EditPage).edits.filter(
      ({ seq, change }) => seq >= number("since", 0) && seq < before && [null, change.ref].includes(query.get("file")),
    );
    return { edits: edits.slice(-number("limit", Infinity)), before: null } satisfies EditPage;
  }
  if (path === "sessions") {
    // The page sorts and filters its list itself.
    const all = [...answers].flatMap(([key, one]) => (/^sessions\/[^/]+$/.test(key) ? [one as Session] : []));
    const sessions = all.filter(({ parent }) => !parent);
    return { sessions, total: sessions.length, indexing: null, missing: [] } satisfies SessionList;
  }
  if (path === "digest") {
    const now = Date.now() / 1000;
    return answers.get(`digest?hours=${Math.round((now - number("since", now)) / 3600)}`);
  }
  if (path === "search") query.set("q", query.get("q")?.toLowerCase() ?? "");
  return answers.get(address(path, query));
}

function address(path: string, query: URLSearchParams): string {
  query.sort();
  return query.size ? `${path}?${query}` : path;
}

/** A period is recorded as a number of days up to today, and days move to the visitor's calendar. */
function usage(player: Player, query: URLSearchParams): string | undefined {
  const today = new Date();
  const since = query.get("since");
  query.set("days", `${since ? Math.round((daysLater(today, 1).getTime() / 1000 - Number(since)) / DAY) : 0}`);
  for (const name of ["since", "zone"]) query.delete(name);
  const recorded = player.answers.get(address("usage", query)) as UsageReport | undefined;
  if (recorded?.by !== "daily") return recorded && player.json(recorded);
  const rows = recorded.rows.map((row) => {
    const day = daysLater(today, row.start / DAY - Math.floor(player.began / DAY));
    const [start, end] = [day.getTime() / 1000, daysLater(day, 1).getTime() / 1000];
    return { ...row, key: dayOf(day), name: dayOf(day), start, end };
  });
  return JSON.stringify({ ...JSON.parse(player.json(recorded)), rows });
}
