import { useEffect, useState } from "preact/hooks";
import type { Attention, Session } from "../api/types.ts";
import { type Hosted, hostName, refusalOf } from "../fleet/members.ts";
import { OnHost } from "../fleet/parts.tsx";
import { lock, obstacleWords, unlocked } from "../steering/act.ts";
import { boardWords } from "../words/board.ts";
import { fleetWords } from "../words/fleet.ts";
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
  const { text: remedy, command, shell = session } = remedyFor(session);
  const host = hostName(session);
  return (
    <p class="elsewhere">
      {host && `${fleetWords().answerOn(host)} `}
      <strong>{owned ? r.notAskedYet : pane ? r.answerInPane(pane) : r.answerWhereItRuns(source_label)}</strong>{" "}
      {steering?.attach && <Typed command={steering.attach} shell={session} />} {!owned && remedy}{" "}
      {!owned && command && <Typed command={command} shell={shell} />}
    </p>
  );
}

function Typed({ command, shell }: { command: string; shell: Hosted }) {
  return (
    <>
      <code>{command}</code> <OnHost of={shell} />
    </>
  );
}

interface Remedy {
  text: string;
  command?: string;
  /** The machine to run the command on, if that is not the session's. */
  shell?: Hosted;
}

function remedyFor({ watch_only, steering, pane, host }: Session): Remedy {
  const r = requestWords();
  const refusal = refusalOf({ host });
  if (watch_only) return { text: r.neverHere };
  if (refusal) return { text: obstacleWords(refusal) };
  if (lock.value) return { text: r.needsControl, command: lock.value.command, shell: { host: null } };
  if (steering?.to_answer) return { text: r.needsSetUp, command: steering.to_answer };
  return { text: !pane && steering?.can.includes("takeover") ? r.needsTakeover : r.needsOwning };
}
