import type { Session } from "../api/types.ts";
import { Host } from "../fleet/parts.tsx";
import { ContextValue } from "../session/Facts.tsx";
import { costWords } from "../session/spend.ts";
import { ActionsButton, OwnedMark } from "../steering/entries.tsx";
import { TierChip } from "../ui/badges.tsx";
import { boardWords } from "../words/board.ts";
import { words } from "../words/index.ts";
import { headline, relativeTo } from "../words/phrases.ts";
import { Band, CollisionNote, Name, Origin } from "./parts.tsx";
import { lookOf } from "./standing.ts";

/** The rest of the status line: what it is aimed at or, where that is nothing, why it stands so. */
function Detail({ session }: { session: Session }) {
  const t = words();
  const { attention, status, cwd, state } = session;
  const asked = attention?.detail && relativeTo(cwd, attention.detail);
  const target = asked || headline(status, cwd)[1] || attention?.tool;
  const kind = attention?.kind;
  if (kind === "quota" || kind === "sign_in") return <p class="detail why">{boardWords().remedy[kind]}</p>;
  if (target) return <p class="detail mono">{target}</p>;
  return <p class="detail why">{(state === "working" && status.current_todo) || t.reason[session.reason]}</p>;
}

export function Card({ session, project }: { session: Session; project: boolean }) {
  const t = words();
  const { status, permission, last_prompt, title, state } = session;
  const counts = [
    status.step && (status.ticking ? t.step(status.step) : t.steps(status.step)),
    status.todo && t.todo(status.todo.done, status.todo.total),
    state === "working" && !session.waits_visible && t.waitsUnseen,
    session.unseen && state !== "ready" && state !== "finished" && boardWords().notSeen,
  ];
  return (
    <article class="tile card" data-id={session.id} {...lookOf(session).attributes}>
      <Band session={session} />
      <div class="row">
        <h3>
          <Name session={session} />
        </h3>
        <Host of={session} />
        <ActionsButton session={session} />
      </div>
      <div class="lines">
        <Detail session={session} />
        <CollisionNote collisions={session.collisions} />
        {last_prompt && last_prompt !== title && <p class="last-prompt ellipsis">› {last_prompt}</p>}
      </div>
      <Origin session={session} project={project} />
      <p class="figures row aside">
        {permission && <TierChip permission={permission} />}
        <OwnedMark session={session} named />
        <span class="ellipsis">{counts.filter(Boolean).join(" · ")}</span>
        <span class="row push">
          <span class="unseen">{t.context}</span>
          {session.context && <ContextValue context={session.context} />}
        </span>
        <span>
          <span class="unseen">{t.cost}</span>
          {costWords(session.cost_usd, session.unpriced_tokens)}
        </span>
      </p>
    </article>
  );
}
