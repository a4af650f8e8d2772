/** The fleet as the server reports it. Without one there are no members, and nothing here shows or filters. */
import { computed } from "@preact/signals";
import type { Member, Obstacle, Session, State } from "../api/types.ts";
import { catalog } from "../state/catalog.ts";
import { roughlyNow } from "../state/clock.ts";
import { fleetWords } from "../words/fleet.ts";
import { words } from "../words/index.ts";
import { age } from "../words/phrases.ts";

/** Something of one machine. Null is this one. */
export type Hosted = { host: string | null };

export const members = computed(() => catalog.info.value?.members ?? []);
export const ownName = computed(() => members.value.find(({ local }) => local)?.name ?? null);
export const inFleet = computed(() => ownName.value !== null);
/** Changes when a machine comes or goes, which is a reason to ask for totals again. */
export const reach = computed(() => members.value.flatMap(({ name, reachable }) => (reachable ? name : [])).join());

export const hostName = ({ host }: Hosted) => host ?? ownName.value;
export const memberOf = ({ host }: Hosted) => (host ? members.value.find(({ name }) => name === host) : undefined);
/** The same path or ref on two machines is not the same thing. */
export const keyOn = ({ host }: Hosted, ref: string) => (host ? `${ref}@${host}` : ref);
export const withHost = (name: string, of: Hosted) => [name, hostName(of)].filter(Boolean).join(" · ");

/** Nothing of it can be fetched or marked, though a session that had finished still has. */
export const isAway = (of: Hosted) => memberOf(of)?.reachable === false;

/** Why no action from here would be taken there, whatever this tab's own rights. */
export function refusalOf(of: Hosted): Obstacle | null {
  const member = memberOf(of);
  if (!member || member.steerable) return null;
  return member.reachable ? "not_from_here" : "unreachable";
}

export type ShownState = State | "unreachable";
/** The server calls these sessions finished, so that nothing takes them for live. A person must not read that. */
export const isUnreachable = ({ reason }: Pick<Session, "reason">) => reason === "unreachable";
export const shownState = (session: Pick<Session, "state" | "reason">): ShownState =>
  isUnreachable(session) ? "unreachable" : session.state;

export function lastSeen(member: Member | undefined): string | null {
  if (!member?.last_seen) return null;
  const f = fleetWords();
  const seconds = roughlyNow.value - member.last_seen;
  return f.lastSeen(seconds < 3600 ? f.minutesAgo(Math.floor(seconds / 60)) : age(seconds));
}

export const unreachableWords = (member: Member | undefined) =>
  [words().state.unreachable, lastSeen(member)].filter(Boolean).join(" · ");
