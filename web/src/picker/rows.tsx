import type { Session, Subagent } from "../api/types.ts";
import { hostName, isUnreachable, lastSeen, memberOf, type ShownState, shownState } from "../fleet/members.ts";
import { Host } from "../fleet/parts.tsx";
import { linkTo, sessionPath } from "../state/route.ts";
import { OwnedMark } from "../steering/entries.tsx";
import { Age, STATE_LOOKS, StateMark, TierChip } from "../ui/badges.tsx";
import { words } from "../words/index.ts";
import { headline } from "../words/phrases.ts";

/** What to say after the state: which tool waits, what it is doing, or what went wrong. */
function detail({ state, status, activity, attention, cwd }: Session): string {
  const t = words();
  const [what, target] = headline(status, cwd);
  if (attention) return attention.tool ?? "";
  if (state === "working") {
    // "running" says too little of a read, a search or a retry.
    const plain = !target || status.action === "command" || status.action === "edit";
    return plain ? `${t.activity[activity]} ${target}` : what + t.colon + target;
  }
  return status.doing === "background" ? [t.background, target].join(" ") : target;
}

export function SessionRow({ session, open }: { session: Session; open: boolean }) {
  const t = words();
  const { certainty, permission, attention } = session;
  const [state, lost] = [shownState(session), isUnreachable(session)];
  const time = !lost && (attention?.since ?? session.updated);
  const more = lost ? lastSeen(memberOf(session)) : detail(session);
  return (
    <a
      class="session-row"
      title={[session.title ?? t.untitled, hostName(session), session.project?.name, t.state[state]]
        .filter(Boolean)
        .join(" · ")}
      data-state={state}
      data-tone={STATE_LOOKS[state].tone}
      aria-current={open ? "page" : undefined}
      {...linkTo(sessionPath(session.id))}
    >
      <StateMark state={state} background={session.status.doing === "background"} />
      <span class="title ellipsis">
        <OwnedMark session={session} />
        {session.title ?? t.untitled}
      </span>
      <span class="row standing-line">
        <span class="doing ellipsis">
          <span class="toned">
            {attention ? t.attention[attention.kind] : t.state[state]}
            {certainty !== "sure" && session.state !== "finished" && ` (${t.certainty[certainty]})`}
          </span>
          {more && ` · ${more}`}
        </span>
        {time && (
          <span class="aside push">
            <Age of={time} />
          </span>
        )}
      </span>
      <span class="row aside origin">
        <Host of={session} />
        <span class="ellipsis">
          {[session.project?.name, session.source_label, session.watch_only && words().watchOnly]
            .filter(Boolean)
            .join(" · ")}
        </span>
        <span class="push" />
        {permission && <TierChip permission={permission} />}
      </span>
    </a>
  );
}

export function SubagentRow({ subagent, state, open }: { subagent: Subagent; state: ShownState; open: boolean }) {
  const t = words();
  return (
    <a
      class="subagent-row"
      title={subagent.title ?? t.subagent}
      aria-current={open ? "page" : undefined}
      {...linkTo(sessionPath(subagent.id))}
    >
      <StateMark state={state} />
      <span class="ellipsis">{subagent.title ?? t.subagent}</span>
      <span class="aside push">{t.state[state]}</span>
    </a>
  );
}
