import type { Session } from "../api/types.ts";
import { isUnreachable, keyOn, shownState } from "../fleet/members.ts";
import { STANDINGS, standingOf } from "./standing.ts";

export type Tier = "waiting" | "present" | "past";
/** The sessions of one repository, or all that need a person, whatever their repository. */
export interface Group {
  key: string;
  sessions: Session[];
}
export type Shelf = { tier: Tier; groups: Group[] };

function tierOf(session: Session): Tier {
  if (session.state === "needs_you") return "waiting";
  return shownState(session) === "finished" || session.reason === "rebooted" ? "past" : "present";
}

/** The longest wait leads. Working sessions go by their start, or they would swap places with every line. */
function timeOrder({ attention, state, started, updated }: Session): number {
  return attention ? attention.since : state === "working" ? (started ?? 0) : -(updated ?? 0);
}

const TIERS: Tier[] = ["waiting", "present", "past"];

/** The first `count` cards: waits, then the present by repository, then the past by repository. */
export function arrange(sessions: Session[], count: number): Shelf[] {
  const ranked = sessions.map((session) => ({
    session,
    rank: TIERS.indexOf(tierOf(session)) * STANDINGS.length + STANDINGS.indexOf(standingOf(session)),
    time: timeOrder(session),
  }));
  const shown = ranked
    .sort((a, b) => a.rank - b.rank || a.time - b.time)
    .filter(
      ({ session }, place) =>
        place < count || tierOf(session) === "waiting" || session.state === "working" || isUnreachable(session),
    );
  const shelves = new Map<Tier, Map<string, Group>>();
  for (const { session } of shown) {
    const tier = tierOf(session);
    const groups = shelves.get(tier) ?? new Map<string, Group>();
    const key = tier === "waiting" ? "" : keyOn(session, session.project?.ref ?? "");
    const group = groups.get(key) ?? { key, sessions: [] };
    group.sessions.push(session);
    shelves.set(tier, groups.set(key, group));
  }
  return [...shelves].map(([tier, groups]) => ({ tier, groups: [...groups.values()] }));
}
