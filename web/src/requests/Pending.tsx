import { useLayoutEffect, useState } from "preact/hooks";
import type { Request, Session } from "../api/types.ts";
import { inFleet, refusalOf } from "../fleet/members.ts";
import { Host } from "../fleet/parts.tsx";
import { catalog } from "../state/catalog.ts";
import { lock } from "../steering/act.ts";
import { fleetWords } from "../words/fleet.ts";
import { Body } from "./Body.tsx";
import { Cautions } from "./Cautions.tsx";
import { Decide } from "./Decide.tsx";
import { Changed, Details } from "./Details.tsx";
import { draftOf } from "./decisions.ts";
import { useRequest } from "./load.ts";
import { Answerable, ReadOnly, UNANSWERED } from "./Questions.tsx";
import { Withheld, Wording } from "./remarks.tsx";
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
