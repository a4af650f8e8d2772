import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Session } from "../api/types.ts";
import { withHost } from "../fleet/members.ts";
import { catalog } from "../state/catalog.ts";
import { usePointing } from "../ui/usePointing.ts";
import { boardWords } from "../words/board.ts";
import { words } from "../words/index.ts";
import { shellWords } from "../words/shell.ts";
import { archive } from "./archive.ts";
import { arrange, type Shelf } from "./arrange.ts";
import { Card } from "./Card.tsx";

const FIRST_CARDS = 48;

/** Under the pointer, cards keep their places and only their words change. A change of `choices` still applies. */
export function Cards({ sessions, choices }: { sessions: Session[]; choices: string }) {
  const [count, setCount] = useState(FIRST_CARDS);
  const [pointing, pointerEvents] = usePointing();
  const held = useRef({ key: "", shelves: [] as Shelf[] });
  const key = `${choices} ${count}`;
  if (!pointing || held.current.key !== key || !held.current.shelves.length) {
    held.current = { key, shelves: arrange(sessions, count) };
  }
  const root = useKeptFocus();
  return (
    <div class="cards" ref={root} {...pointerEvents}>
      {held.current.shelves.map(({ tier, groups }) => (
        <section key={tier} class="shelf" data-tier={tier} aria-label={boardWords().shelf[tier]}>
          {tier === "past" && <p class="divider row label">{boardWords().shelf.past}</p>}
          {groups.map(({ key, sessions }) => (
            <div key={key} class="group" style={{ "--cards": sessions.length }}>
              <h2 class="ellipsis">{tier === "waiting" ? words().state.needs_you : repositoryName(sessions)} </h2>
              {sessions.map((session) => (
                <StillCard key={session.id} session={newest(session)} project={tier === "waiting"} />
              ))}
            </div>
          ))}
        </section>
      ))}
      {sessions.length > count && (
        <button type="button" class="button more-cards" onClick={() => setCount(count + 2 * FIRST_CARDS)}>
          {words().showMore}
        </button>
      )}
    </div>
  );
}

const newest = (session: Session) => catalog.byId.peek().get(session.id) ?? archive.byId.get(session.id);

/** By the present words of its sessions, since those that are held may have been masked by other privacy rules. */
function repositoryName(held: Session[]): string {
  const session = held.map(newest).find(Boolean);
  return session ? withHost(session.project?.name ?? shellWords().noProject, session) : "\u00a0";
}

/** Drawn again only when its own session changes. One that went while held leaves a gap. */
function StillCard({ session, project }: { session?: Session; project: boolean }) {
  return useMemo(
    () => (session ? <Card session={session} project={project} /> : <div class="card" />),
    [session, project],
  );
}

/** A card that changes shelves is made anew, and would drop the keyboard's place. */
function useKeptFocus() {
  const root = useRef<HTMLDivElement>(null);
  const focused = document.activeElement?.closest<HTMLElement>(".card")?.dataset.id;
  useLayoutEffect(() => {
    if (!focused || document.activeElement?.closest(".card")) return;
    root.current?.querySelector<HTMLElement>(`[data-id="${CSS.escape(focused)}"] a`)?.focus();
  });
  return root;
}
