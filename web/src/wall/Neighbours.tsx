import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { linkTo, sessionPath } from "../state/route.ts";
import { StateMark } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { words } from "../words/index.ts";
import { relativeTo } from "../words/phrases.ts";
import { wallWords } from "../words/wall.ts";
import { Dot } from "./Dot.tsx";
import { neighboursOf } from "./nearby.ts";

const MOST_NAMED = 6;
const MOST_COLLISIONS = 3;

/** For a session's page: who else is at work in its repository, and on which files they collide. */
export function Neighbours({ feed }: { feed: Feed }) {
  const [t, w] = [words(), wallWords()];
  const others = neighboursOf(feed);
  const collisions = feed.present.value?.collisions ?? [];
  if (feed.replaying.value || !(others.length || collisions.length)) return null;
  return (
    <div class="neighbours row aside">
      {others.length > 0 && w.alsoHere}
      {others.slice(0, MOST_NAMED).map(({ id, letter, title, session }) => (
        <a
          key={id}
          class="row"
          title={`${session.source_label} · ${t.state[session.state]}`}
          {...linkTo(sessionPath(id))}
        >
          <Dot id={id} sign={letter} hollow />
          <span class="ellipsis">{title}</span>
          {session.project?.worktree && <span class="ellipsis">({session.project.worktree})</span>}
          <StateMark state={session.state} />
        </a>
      ))}
      {others.length > MOST_NAMED && <a {...linkTo("/wall")}>{t.moreSubagents(others.length - MOST_NAMED)}</a>}
      {collisions.slice(0, MOST_COLLISIONS).map(({ ref, path }) => (
        <button
          key={ref}
          type="button"
          class="chip"
          data-tone="danger"
          title={w.collisionHelp}
          onClick={() => focusOf(feed).openFile(ref)}
        >
          <Icon name="broken" />
          <span class="ellipsis">{w.collision + t.colon + relativeTo(feed.cwd.value, path)}</span>
        </button>
      ))}
      {collisions.length > MOST_COLLISIONS && t.moreSubagents(collisions.length - MOST_COLLISIONS)}
    </div>
  );
}
