import { useRef, useState } from "preact/hooks";
import type { Request, Session } from "../api/types.ts";
import { refusalOf } from "../fleet/members.ts";
import { OnHost } from "../fleet/parts.tsx";
import { lock, obstacleWords } from "../steering/act.ts";
import { Locked } from "../steering/Locked.tsx";
import { Icon } from "../ui/Icon.tsx";
import { choosingCandidate } from "../ui/keys.ts";
import { useBriefly } from "../ui/useBriefly.ts";
import { requestWords } from "../words/requests.ts";
import type { Draft } from "./decisions.ts";
import { isAnswered } from "./Questions.tsx";
import { SteadyButton } from "./Steady.tsx";

const EARLY_NOTE_MS = 4000;

interface Props {
  request: Request;
  draft: Draft;
  /** Whose card this is, which for a subagent's request is its parent. */
  session: Session;
  /** Whether the end of the command has yet to be in view. */
  unread: boolean;
}

export function Decide({ request, draft, session, unread }: Props) {
  const shownIn = session.id;
  const r = requestWords();
  const row = useRef<HTMLDivElement>(null);
  const [acknowledged, setAcknowledged] = useState(false);
  const [early, onEarly] = useBriefly(EARLY_NOTE_MS);
  const asks = request.kind === "question";
  const offered = asks ? request.questions.length > 0 : request.approvable;
  const [yes, no] = [r.yes[request.kind], r.no[request.kind]];
  const refusal = refusalOf(session);
  if (refusal) return <p class="elsewhere">{obstacleWords(refusal)}</p>;
  if (lock.value) {
    return (
      <div class="decide">
        <div class="row">
          {(offered || asks) && <Locked label={yes} />}
          <Locked label={no} />
        </div>
        <p class="aside">
          {r.toUnlock} <code>{lock.value.command}</code> <OnHost of={{ host: null }} />
        </p>
      </div>
    );
  }
  const sent = draft.sent.value;
  const mustAcknowledge = offered && !asks && request.previous !== null;
  const hindrance =
    (request.refusal && obstacleWords(request.refusal)) ||
    (!offered && obstacleWords("no_details")) ||
    (unread && r.readToEnd) ||
    (mustAcknowledge && !acknowledged && r.acknowledgeFirst) ||
    (asks && !draft.answers.value.every(isAnswered) && r.answerAll(request.questions.length));
  const rejectOnEnter = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.repeat || choosingCandidate(event)) return;
    row.current?.querySelector<HTMLElement>(".no")?.click();
  };
  return (
    <div class="decide">
      {mustAcknowledge && (
        <label class="option">
          <input type="checkbox" checked={acknowledged} onChange={() => setAcknowledged(!acknowledged)} />
          {r.acknowledge}
        </label>
      )}
      <div class="row" ref={row}>
        {offered && (
          <SteadyButton
            class="primary"
            blocked={Boolean(sent || hindrance)}
            onPress={() => draft.send(asks ? "answer" : "approve", shownIn)}
            onEarly={onEarly}
          >
            <Icon name="check" />
            {yes}
          </SteadyButton>
        )}
        <SteadyButton
          class="no"
          blocked={sent !== null}
          onPress={() => draft.send("reject", shownIn)}
          onEarly={onEarly}
        >
          <Icon name="cross" />
          {no}
        </SteadyButton>
        <input
          type="text"
          class="field"
          autocomplete="off"
          aria-label={r.reason[request.kind]}
          placeholder={r.why[request.kind]}
          readOnly={sent !== null}
          value={draft.reason.value}
          onInput={({ currentTarget }) => (draft.reason.value = currentTarget.value)}
          onKeyDown={rejectOnEnter}
        />
      </div>
      <p class="aside" role="status">
        {sent ? r.sending[sent] : hindrance || (early && r.tooEarly)}
      </p>
    </div>
  );
}
