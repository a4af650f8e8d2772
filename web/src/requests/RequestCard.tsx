import { useState } from "preact/hooks";
import type { Attention, Session } from "../api/types.ts";
import { now } from "../state/clock.ts";
import { Alerts } from "./Alerts.tsx";
import { Body } from "./Body.tsx";
import { Elsewhere, REQUEST_MAY_COME_MS } from "./Elsewhere.tsx";
import { useFocusHandedUp } from "./focus.ts";
import { Logged } from "./Logged.tsx";
import { Pending } from "./Pending.tsx";
import "./requests.css";

/** What a session asks of a person, and the way to answer. `brief` leaves out what only the log says. */
export function RequestCard({ session, brief = false }: { session: Session; brief?: boolean }) {
  const { attention, id } = session;
  const key = attention && (attention.request ?? `${attention.session ?? id} ${attention.call}`);
  const isOld = attention && attention.since < now.peek() - REQUEST_MAY_COME_MS / 1000;
  const [foundWaiting] = useState(isOld ? key : null);
  return (
    <>
      <Alerts session={session} />
      {attention && (
        <Wait key={key} session={session} attention={attention} brief={brief} fresh={key !== foundWaiting} />
      )}
    </>
  );
}

type WaitProps = { session: Session; attention: Attention; brief: boolean; fresh: boolean };

function Wait({ session, attention, brief, fresh }: WaitProps) {
  const { request, kind } = attention;
  const card = useFocusHandedUp();
  return (
    <div class="request" ref={card} data-request={request ?? undefined}>
      {request && <Pending id={request} session={session} />}
      {!request && !brief && kind !== "quota" && kind !== "sign_in" && (
        <Body>
          <Logged session={session} attention={attention} />
        </Body>
      )}
      {!request && <Elsewhere session={session} attention={attention} fresh={fresh} />}
    </div>
  );
}
