import type { Collision, Session } from "../api/types.ts";
import { isUnreachable, memberOf, unreachableWords } from "../fleet/members.ts";
import { catalog } from "../state/catalog.ts";
import { linkTo, sessionPath } from "../state/route.ts";
import { agentColour } from "../ui/agentColour.ts";
import { Age, Elapsed } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { boardWords } from "../words/board.ts";
import { words } from "../words/index.ts";
import { headline } from "../words/phrases.ts";
import { lookOf, standingOf } from "./standing.ts";
import "./tile.css";

export function standingWords(session: Session): string {
  const standing = standingOf(session);
  const { status, cwd } = session;
  if (standing === "unseen") return boardWords().standing.unseen;
  if (standing === "unreachable") return unreachableWords(memberOf(session));
  if (standing === "rebooted") return words().doing.rebooted;
  const [what] = headline(status, cwd);
  const { working } = words().state;
  return standing === "working" && what !== working ? `${working} · ${what}` : what;
}

/** How a session stands, and for how long: the wait, the call under way, or else the turn. */
export function Band({ session }: { session: Session }) {
  const t = words();
  const { attention, status, state, updated } = session;
  const certainty = attention?.certainty ?? session.certainty;
  const call = status.action && status.recent.findLast(({ outcome }) => outcome === null);
  const since = attention?.since ?? (state === "working" ? (call ? call.started : status.turn_started) : null);
  return (
    <p class="band row">
      <Icon name={lookOf(session).icon} />
      <strong class="ellipsis">{standingWords(session)}</strong>
      {certainty !== "sure" && state !== "finished" && <span>{t.certainty[certainty]}</span>}
      {!isUnreachable(session) && (
        <span class="push">{since ? <Elapsed since={since} /> : updated && <Age of={updated} />}</span>
      )}
    </p>
  );
}

export function Name({ session }: { session: Session }) {
  return (
    <a class="name row" {...linkTo(sessionPath(session.id))}>
      <span class="own-colour" style={{ background: agentColour(session.id) }} />
      <span class="ellipsis">{session.title ?? words().untitled}</span>
    </a>
  );
}

export function Origin({ session, project: named = false }: { session: Session; project?: boolean }) {
  const { project, source_label, model } = session;
  const place = [named && project?.name, project?.branch].filter(Boolean).join(" / ");
  return (
    <p class="origin-line row aside">
      <span class="ellipsis">{[source_label, model].filter(Boolean).join(" · ")}</span>
      {place && (
        <span class="row push">
          <Icon name="branch" />
          <span class="ellipsis">{place}</span>
        </span>
      )}
    </p>
  );
}

export function CollisionNote({ collisions }: { collisions: Collision[] }) {
  if (!collisions.length) return null;
  const files = collisions.map(({ path }) => path.split(/[/\\]/).at(-1));
  const others = [...new Set(collisions.flatMap(({ others }) => others))];
  const names = others.map((id) => catalog.byId.peek().get(id)?.title ?? words().untitled);
  return (
    <p class="collision-note row toned" data-tone="danger">
      <Icon name="collision" />
      <span class="ellipsis">{boardWords().alsoEdited(files.join(", "), names.join(", "))}</span>
    </p>
  );
}
