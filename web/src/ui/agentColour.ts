import type { Session } from "../api/types.ts";
import { shownState } from "../fleet/members.ts";
import { catalog } from "../state/catalog.ts";

/** Hues, in an order that puts each as far as it can be from those before it. */
const HUES = [250, 55, 335, 150, 200, 100, 295, 15, 225, 125, 315, 175, 35, 272, 78, 355];
const given = new Map<string, number>();

const isPresent = (session: Session) => shownState(session) !== "finished";
const hashed = (id: string) => [...id].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) >>> 0, 7);

/** Sessions that have not finished take the least used hue, oldest first, so that tabs agree. A hue once given is kept. */
function giveHues(): void {
  const active = catalog.sessions.peek().filter(isPresent);
  for (const { id } of active.toSorted((a, b) => (a.started ?? 0) - (b.started ?? 0))) {
    if (given.has(id)) continue;
    const uses = HUES.map((_, place) => active.filter((other) => given.get(other.id) === place).length);
    given.set(id, uses.indexOf(Math.min(...uses)));
  }
}

/** A session's own CSS colour. Its lightness is the theme's, so it can be read on every surface. */
export function agentColour(id: string): string {
  const session = catalog.loaded.value ? catalog.byId.peek().get(id) : undefined;
  if (session && isPresent(session) && !given.has(id)) giveHues();
  return `oklch(var(--ansi-lightness) 0.13 ${HUES[given.get(id) ?? hashed(id) % HUES.length]})`;
}
