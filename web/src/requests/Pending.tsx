import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { api } from "../api/client.ts";
import type { Request, Session } from "../api/types.ts";
import { inFleet, refusalOf } from "../fleet/members.ts";
import { Host } from "../fleet/parts.tsx";
import { catalog } from "../state/catalog.ts";
import { lock, whyFailed } from "../steering/act.ts";
import { Locked } from "../steering/Locked.tsx";
import { Icon } from "../ui/Icon.tsx";
import { fleetWords } from "../words/fleet.ts";
import { requestWords } from "../words/requests.ts";
import { Body } from "./Body.tsx";
import { Decide } from "./Decide.tsx";
import { Changed, Details } from "./Details.tsx";
import { draftOf } from "./decisions.ts";
import { textsOf } from "./difference.ts";
import { Withheld, Wording } from "./Logged.tsx";
import { useRequest } from "./load.ts";
import { MASK, piecesOf } from "./pieces.ts";
import { Answerable, ReadOnly, UNANSWERED } from "./Questions.tsx";
import { Revealed } from "./Visible.tsx";

/** One request that can be answered from here. Another `id` needs another `key`, so that nothing carries over. */
export function Pending({ id, session }: { id: string; session: Session }) {
  const { request: masked, problem } = useRequest(id);
  const [revealed, setRevealed] = useState<Request | null>(null);
  const [unread, setUnread] = useState(false);
  // The privacy rules may have changed.
  useLayoutEffect(() => setRevealed(null), [catalog.loads.value, lock.value?.reason]);
  if (!masked) return problem ? <p role="alert">{problem}</p> : null;
  const request = revealed ?? masked;
  const draft = draftOf(request);
  const answers = draft.answers.value;
  return (
    <Revealed.Provider value={revealed !== null}>
      <Body onUnread={setUnread}>
        {request.previous && <Changed previous={request.previous} request={request} />}
        <Details {...request} />
        {request.questions.map((question, place) =>
          lock.value || refusalOf(session) ? (
            <ReadOnly key={place} {...question} />
          ) : (
            <Answerable
              key={place}
              question={question}
              pick={answers[place] ?? UNANSWERED}
              onPick={(change) => draft.pick(place, change(draft.answers.peek()[place] ?? UNANSWERED))}
            />
          ),
        )}
        <Withheld />
        <Wording tool={request.tool} title={request.title === request.command ? null : request.title} />
      </Body>
      {inFleet.value && (
        <p class="row aside">
          {fleetWords().askedOn}
          <Host of={session} />
        </p>
      )}
      <Cautions host={session.host} request={masked} revealed={revealed !== null} onReveal={setRevealed} />
      <Decide request={request} draft={draft} session={session} unread={unread} />
    </Revealed.Provider>
  );
}

interface CautionsProps {
  host: string | null;
  request: Request;
  revealed: boolean;
  onReveal: (request: Request | null) => void;
}

/** They stand by the buttons, since what they point to may be scrolled away. */
function Cautions({ host, request, revealed, onReveal }: CautionsProps) {
  const r = requestWords();
  const [problem, setProblem] = useState<string | null>(null);
  const { masks, unprinted } = useMemo(() => {
    const { command, cwd, paths, changes, input, plan, questions } = textsOf(request);
    const pieces = piecesOf([command, cwd, paths, changes, input].join("\n"));
    return {
      masks: [command, cwd, paths, changes, input, plan, questions].some((text) => text.includes(MASK)),
      unprinted: pieces.some(({ kind }) => kind === "unprinted"),
    };
  }, [request]);
  const flip = () => {
    setProblem(null);
    if (revealed) return onReveal(null);
    api.reveal(request.id).then(onReveal, (error) => setProblem(whyFailed(error)));
  };
  return (
    <>
      {unprinted && (
        <p class="caution row toned" data-tone="warn">
          <Icon name="alert" />
          {r.hasUnprinted}
        </p>
      )}
      {masks && (
        <div class="caution row toned" data-tone="warn">
          <Icon name="shield" />
          <span role="status">{problem ?? (revealed ? r.isRevealed : r.hasMasks)}</span>
          {host ? (
            <span>{fleetWords().revealThere(host)}</span>
          ) : lock.value ? (
            <Locked label={r.reveal} />
          ) : (
            <button type="button" class="button outlined" onClick={flip}>
              {revealed ? r.maskAgain : r.reveal}
            </button>
          )}
        </div>
      )}
    </>
  );
}
