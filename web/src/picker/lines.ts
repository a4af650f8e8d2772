import type { Session, Subagent } from "../api/types.ts";
import { hostName, shownState } from "../fleet/members.ts";
import { isLive } from "../state/catalog.ts";

export type Group = "needs_you" | "working" | "rest";

/** One line of the picker. It carries what it last showed, for when the list is held still and the session goes. */
export type Line =
  | { kind: "group"; key: string; group: Group; count: number }
  | { kind: "session"; key: string; session: Session }
  | { kind: "subagent"; key: string; parent: string; subagent: Subagent }
  | { kind: "more"; key: string; parent: string; count: number };

const SUBAGENTS_SHOWN = 4;

const groupOf = ({ state }: Session): Group => (state === "needs_you" || state === "working" ? state : "rest");

/** Every word must occur somewhere in what the row, or the session's header, says. */
export function matching(sessions: Session[], filter: string, stateWords: Record<string, string>): Session[] {
  const wanted = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (!wanted.length) return sessions;
  return sessions.filter((session) => {
    const { title, last_prompt, project, cwd, source_label, model, id, permission_tier } = session;
    const facts = [title, last_prompt, project?.name, project?.branch, cwd, source_label, model, id, permission_tier];
    const text = [...facts, hostName(session), stateWords[shownState(session)]].join("\n").toLowerCase();
    return wanted.every((word) => text.includes(word));
  });
}

/** Live subagents always show under their parent. Those that have ended show only in the open family. */
export function toLines(sessions: Session[], shown: number, open: string | null, unfolded: string | null): Line[] {
  const lines: Line[] = [];
  let current: Group | null = null;
  for (const session of sessions.slice(0, shown)) {
    const { id, subagents } = session;
    const group = groupOf(session);
    if (group !== current) {
      lines.push({ kind: "group", key: group, group, count: sessions.filter((s) => groupOf(s) === group).length });
      current = group;
    }
    lines.push({ kind: "session", key: id, session });
    const isOpen = id === open || subagents.some((subagent) => subagent.id === open);
    const recent = isOpen ? subagents.slice(id === unfolded ? 0 : -SUBAGENTS_SHOWN) : [];
    const listed = subagents.filter(
      (subagent) => isLive(subagent) || subagent.id === open || recent.includes(subagent),
    );
    for (const subagent of listed) lines.push({ kind: "subagent", key: subagent.id, parent: id, subagent });
    const count = subagents.length - listed.length;
    if (isOpen && count) lines.push({ kind: "more", key: `more ${id}`, parent: id, count });
  }
  return lines;
}
