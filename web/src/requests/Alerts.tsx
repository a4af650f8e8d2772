import { effect, signal } from "@preact/signals";
import type { Session } from "../api/types.ts";
import { catalog } from "../state/catalog.ts";
import { Icon } from "../ui/Icon.tsx";
import { requestWords } from "../words/requests.ts";
import { Body } from "./Body.tsx";
import { Visible } from "./Visible.tsx";

type BySession = Readonly<Record<string, string | null>>;

/** By session, since a request is often gone by the time that a decision on it is known to have failed. */
const failures = signal<BySession>({});
/** The server's alerts that were put away in this tab. */
const dismissed = signal<BySession>({});

// Once the server has dropped an alert, the same words are news again.
effect(() => {
  const [sessions, all] = [catalog.byId.value, Object.entries(dismissed.peek())];
  const standing = all.filter(([id, text]) => sessions.get(id)?.steering?.alert === text);
  if (standing.length < all.length) dismissed.value = Object.fromEntries(standing);
});

export function noteFailure(session: string, why: string | null): void {
  if (why || failures.peek()[session]) failures.value = { ...failures.peek(), [session]: why };
}

const alertOf = ({ id, steering }: Session) => (steering?.alert === dismissed.value[id] ? null : steering?.alert);
export const hasAlert = (session: Session) => Boolean(alertOf(session) || failures.value[session.id]);

export function Alerts({ session }: { session: Session }) {
  const r = requestWords();
  const { id } = session;
  const [alert, failure] = [alertOf(session), failures.value[id]];
  return (
    <>
      {alert && (
        <Alert
          lead={r.mismatch}
          text={alert}
          onDismiss={() => (dismissed.value = { ...dismissed.peek(), [id]: alert })}
        />
      )}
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
