import type { Steering } from "../api/types.ts";
import { steeringWords } from "../words/steering.ts";
import { obstacleWords, unlocked } from "./act.ts";
import { Note } from "./Note.tsx";
import type { Outbox } from "./outbox.ts";

interface Props {
  outbox: Outbox;
  steering: Steering;
  /** Whether the agent's own queue has anything in it. */
  queue: boolean;
}

/** What became of the last message. Only the server's word makes it delivered. */
export function Receipts({ outbox, steering, queue }: Props) {
  const t = steeringWords();
  const { held } = steering;
  const receipt = outbox.receipt.value;
  const fresh = outbox.fresh.value;
  const outcome = receipt?.outcome;
  const behind = steering.held_by ?? (outcome === "held" ? receipt?.obstacle : null);
  // An owned session's queue is the server's own, and nothing but the turn is in its way.
  const inLine = steering.channel === "owned" && !behind;
  return (
    <div role="status" class="receipts">
      {outcome === "delivered" && fresh && <Note tone="good" icon="check" text={t.delivered} />}
      {outcome === "queued" && steering.channel !== "owned" && (fresh || queue) && (
        <Note tone="info" icon="job" text={t.queued} />
      )}
      {held.length > 0 && (
        <Note
          tone={inLine ? "info" : "warn"}
          icon={inLine ? "job" : "pause"}
          text={
            <>
              <strong>{(inLine ? t.inLine : t.held)(held.length)}</strong> {behind && obstacleWords(behind)}{" "}
              {inLine ? t.afterTurn : t.heldUntil}
              {held.map((text, place) => (
                <q key={place}>{text}</q>
              ))}
            </>
          }
        >
          {unlocked.value && (
            <button type="button" class="button outlined" onClick={() => outbox.discardHeld()}>
              {t.discard}
            </button>
          )}
        </Note>
      )}
      {(outbox.unconfirmed.value || outcome === "unconfirmed") && (
        <Note
          tone="warn"
          icon="question"
          text={
            <>
              {t.unconfirmed}
              <q>{outbox.unconfirmed.value}</q>
            </>
          }
        >
          <button type="button" class="button outlined" onClick={() => outbox.settleUnconfirmed(true)}>
            {t.putBack}
          </button>
          <button type="button" class="button" onClick={() => outbox.settleUnconfirmed(false)}>
            {t.dismiss}
          </button>
        </Note>
      )}
    </div>
  );
}
