import { signal } from "@preact/signals";
import type { Session } from "../api/types.ts";
import { rememberedText } from "../state/remembered.ts";
import { Icon } from "../ui/Icon.tsx";
import { requestWords } from "../words/requests.ts";
import { Body } from "./Body.tsx";
import { Visible } from "./Visible.tsx";

type BySession = Readonly<Record<string, string | null>>;

/** By session, since a request is often gone by the time that a decision on it is known to have failed. */
const failures = signal<BySession>({});
/** The server's alerts that were put away in this browser, by their time: the same words may be news again. */
const dismissed = rememberedText("dismissedAlerts");
const REMEMBERED = 100;
const keyOf = ({ id, steering }: Session) => `${id} ${steering?.alerted}`;

function dismiss(session: Session): void {
  dismissed.value = [...dismissed.peek().split("\n"), keyOf(session)].slice(-REMEMBERED).join("\n");
}

export function noteFailure(session: string, why: string | null): void {
  if (why || failures.peek()[session]) failures.value = { ...failures.peek(), [session]: why };
}

const alertOf = (session: Session) =>
  session.steering?.alert && !dismissed.value.split("\n").includes(keyOf(session)) ? session.steering.alert : null;
export const hasAlert = (session: Session) => Boolean(alertOf(session) || failures.value[session.id]);

export function Alerts({ session }: { session: Session }) {
  const r = requestWords();
  const { id } = session;
  const [alert, failure] = [alertOf(session), failures.value[id]];
  return (
    <>
      {alert && <Alert lead={r.mismatch} text={alert} onDismiss={() => dismiss(session)} />}
      {failure && <Alert lead={r.failed} text={failure} onDismiss={() => noteFailure(id, null)} />}
    </>
  );
}

function Alert({ lead, text, onDismiss }: { lead: string; text: string; onDismiss: () => void }) {
  return (
    <div class="request-alert callout row" data-tone="danger" role="alert">
      <Icon name="alert" />
      <Body name={lead}>
        <p>
          <strong class="toned">{lead}</strong> <Visible text={text} prose />
        </p>
      </Body>
      <button type="button" class="button" onClick={onDismiss}>
        {requestWords().dismiss}
      </button>
    </div>
  );
}
