import { useState } from "preact/hooks";
import type { Attention, Session } from "../api/types.ts";
import { now } from "../state/clock.ts";
import { Icon } from "../ui/Icon.tsx";
import { requestWords } from "../words/requests.ts";
import { Body } from "./Body.tsx";
import { failures, noteFailure } from "./decisions.ts";
import { Elsewhere, REQUEST_MAY_COME_MS } from "./Elsewhere.tsx";
import { useFocusHandedUp } from "./focus.ts";
import { Logged } from "./Logged.tsx";
import { Pending } from "./Pending.tsx";
import { Visible } from "./Visible.tsx";
import "./requests.css";

/** What a session asks of a person, and the way to answer. `brief` leaves out what only the log says. */
export function RequestCard({ session, brief = false }: { session: Session; brief?: boolean }) {
  const { attention, id } = session;
  const key = attention && (attention.request ?? `${attention.session ?? id} ${attention.call}`);
  const [first] = useState(attention && attention.since < now.peek() - REQUEST_MAY_COME_MS / 1000 ? key : null);
  return (
    <>
      <Alerts session={session} />
      {attention && <Wait key={key} session={session} attention={attention} brief={brief} fresh={key !== first} />}
    </>
  );
}

type WaitProps = { session: Session; attention: Attention; brief: boolean; fresh: boolean };

function Wait({ session, attention, brief, fresh }: WaitProps) {
  const { request, kind } = attention;
  const card = useFocusHandedUp();
  return (
    <div class="request" ref={card} data-request={request ?? undefined}>
      {request && <Pending id={request} shownIn={session.id} />}
      {!request && !brief && kind !== "quota" && kind !== "sign_in" && (
        <Body>
          <Logged session={session} attention={attention} />
        </Body>
      )}
      {!request && <Elsewhere session={session} attention={attention} fresh={fresh} />}
    </div>
  );
}

function Alerts({ session: { id, steering } }: { session: Session }) {
  const r = requestWords();
  const failure = failures.value[id];
  return (
    <>
      {steering?.alert && (
        <div class="request-alert callout row" data-tone="danger" role="alert">
          <Icon name="alert" />
          <p>
            <strong class="toned">{r.mismatch}</strong> <Visible text={steering.alert} prose />
          </p>
        </div>
      )}
      {failure && (
        <div class="request-alert callout row" data-tone="danger" role="alert">
          <Icon name="alert" />
          <p>
            <strong class="toned">{r.failed}</strong> {failure}
          </p>
          <button type="button" class="button push" onClick={() => noteFailure(id, null)}>
            {r.dismiss}
          </button>
        </div>
      )}
    </>
  );
}
