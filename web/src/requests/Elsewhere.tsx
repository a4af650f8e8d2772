import { useEffect, useState } from "preact/hooks";
import type { Attention, Session } from "../api/types.ts";
import { lock, unlocked } from "../steering/act.ts";
import { boardWords } from "../words/board.ts";
import { requestWords } from "../words/requests.ts";

/** A log can show a wait just before its request comes, and just after that is answered. */
export const REQUEST_MAY_COME_MS = 2000;

/** `fresh` is for a wait that has only just come to be without a request. */
type Props = { session: Session; attention: Attention; fresh: boolean };

/** Where to answer a wait that cannot be answered from here, and what would change that. */
export function Elsewhere({ session, attention: { kind }, fresh }: Props) {
  const r = requestWords();
  const [waited, setWaited] = useState(!fresh);
  useEffect(() => {
    const timer = setTimeout(() => setWaited(true), REQUEST_MAY_COME_MS);
    return () => clearTimeout(timer);
  }, []);
  if (kind === "quota" || kind === "sign_in") return <p class="elsewhere">{boardWords().remedy[kind]}</p>;
  if (unlocked.value && !waited) return null;
  const { pane, steering, source_label, owned } = session;
  const [remedy, command] = remedyFor(session);
  return (
    <p class="elsewhere">
      <strong>{owned ? r.notAskedYet : pane ? r.answerInPane(pane) : r.answerWhereItRuns(source_label)}</strong>{" "}
      {steering?.attach && <code>{steering.attach}</code>} {!owned && remedy}{" "}
      {!owned && command && <code>{command}</code>}
    </p>
  );
}

function remedyFor({ watch_only, steering, pane }: Session): [string, string?] {
  const r = requestWords();
  if (watch_only) return [r.neverHere];
  if (lock.value) return [r.needsControl, lock.value.command];
  if (steering?.to_answer) return [r.needsSetUp, steering.to_answer];
  return [!pane && steering?.can.includes("takeover") ? r.needsTakeover : r.needsOwning];
}
