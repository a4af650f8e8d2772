import type { Session } from "../api/types.ts";
import { Since } from "../conversation/outcome.tsx";
import { shownState } from "../fleet/members.ts";
import type { Feed } from "../state/feed.ts";
import { STATE_LOOKS } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Popover } from "../ui/Popover.tsx";
import { words } from "../words/index.ts";
import { clock } from "../words/numbers.ts";
import { duration, headline, relativeTo } from "../words/phrases.ts";

export function StatusLine({ feed, session }: { feed: Feed; session: Session }) {
  const t = words();
  const { status, state, certainty } = session;
  const { step, ticking, turn_started, seconds, todo } = status;
  const [what, target] = headline(status, session.cwd);
  const counts = [
    step && (ticking ? t.step(step) : t.steps(step)),
    ticking && turn_started ? <Since feed={feed} time={turn_started} /> : seconds !== null && clock(seconds),
    todo && t.todo(todo.done, todo.total),
  ];
  return (
    <Popover class="status" details={<StatusDetails session={session} />}>
      <span class="status-line row mono">
        <span class="row">
          <span class="headline ellipsis">
            <strong class="toned">
              {what}
              {target && t.colon}
            </strong>
            {target}
          </span>
        </span>
        <span class="counts">{counts.filter(Boolean).map((count) => [" · ", count])}</span>
        <span class="row push">
          {certainty !== "sure" && state !== "finished" && !session.attention && (
            <span class="chip">{t.certainty[certainty]}</span>
          )}
          {state === "working" && !session.waits_visible && (
            <span class="chip" data-tone="plain">
              {t.waitsUnseen}
            </span>
          )}
        </span>
      </span>
    </Popover>
  );
}

export function StateReason({ session }: { session: Session }) {
  const t = words();
  const { certainty, reason } = session;
  const state = shownState(session);
  return (
    <p>
      <strong class="toned" data-tone={STATE_LOOKS[state].tone}>
        {t.state[state]}
      </strong>{" "}
      ({t.certainty[certainty]}) · {t.reason[reason]}
    </p>
  );
}

function StatusDetails({ session }: { session: Session }) {
  const t = words();
  const { status, state } = session;
  return (
    <>
      <StateReason session={session} />
      {state === "working" && !session.waits_visible && <p>{t.waitsUnseenHelp}</p>}
      {status.current_todo && (
        <div>
          <h2 class="label">{t.currentTodo}</h2>
          {status.current_todo}
        </div>
      )}
      {status.recent.length > 0 && (
        <div>
          <h2 class="label">{t.lastActions}</h2>
          {status.recent.map(({ id, action, tool, target, outcome, seconds }) => (
            <div class="row" key={id}>
              <Icon name={action} />
              <span class="ellipsis">
                {action === "other" ? tool : t.action[action]} <code>{relativeTo(session.cwd, target)}</code>
              </span>
              <span class="aside toned push" data-tone={outcome === "failed" ? "danger" : "plain"}>
                {outcome ? t.outcome[outcome] : t.noResult}
                {seconds !== null && ` · ${duration(seconds)}`}
              </span>
            </div>
          ))}
        </div>
      )}
    </>
  );
}
