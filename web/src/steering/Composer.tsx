import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Choice, Session, Steering } from "../api/types.ts";
import type { Feed } from "../state/feed.ts";
import { Spinner } from "../ui/badges.tsx";
import { Icon, type IconName } from "../ui/Icon.tsx";
import { Switch } from "../ui/Switch.tsx";
import { steeringWords } from "../words/steering.ts";
import { act, obstacleWords, unlocked } from "./act.ts";
import { Effort } from "./draft.ts";
import { steer } from "./entries.tsx";
import { Locked } from "./Locked.tsx";
import { AttachButton, MessageBox } from "./MessageBox.tsx";
import { Note, Problem } from "./Note.tsx";
import { addressed, outboxOf } from "./outbox.ts";
import { Receipts } from "./Receipts.tsx";

/** The box under the chat. It speaks to the session as it is now, also during a replay. */
export function Composer({ feed }: { feed: Feed }) {
  const session = feed.present.value;
  return session?.steering ? <Box key={session.id} session={session} steering={session.steering} /> : null;
}

function Box({ session, steering }: { session: Session; steering: Steering }) {
  const t = steeringWords();
  const { id } = session;
  const { can, cannot, channel, takes_images } = steering;
  const outbox = outboxOf(id);
  const stopping = useMemo(() => new Effort(), []);
  const field = useRef<HTMLTextAreaElement>(null);
  const offer = useRef<HTMLButtonElement>(null);
  const wanted = addressed.value === id;
  useEffect(() => {
    if (!wanted) return;
    field.current?.focus();
    addressed.value = null;
  }, [wanted]);

  const obstacle = cannot.send;
  const remedy = obstacle && (["resume", "takeover"] as const).find((verb) => can.includes(verb));
  const sign = outbox.commandSign;
  const busy = outbox.busy.value;
  const usable = unlocked.value && (!obstacle || remedy);
  const pending = !outbox.empty || outbox.unconfirmed.value || steering.held.length || steering.trouble;
  if (!usable && !pending)
    return unlocked.value && obstacle ? <p class="composer aside">{obstacleWords(obstacle)}</p> : null;

  // Ending or starting a process takes a press of its own.
  const submit = () => !outbox.empty && (offer.current ? offer.current.focus() : outbox.send());
  const stop = () => {
    field.current?.focus();
    void stopping.run(async () => void (await act({ type: "stop", session: id })));
  };
  const choiceButton = (verb: "set_model" | "set_mode", icon: IconName, choices: Choice[], chosen: string | null) => {
    const label = choices.find((choice) => choice.id === chosen)?.label ?? chosen ?? t.verb[verb];
    return (
      can.includes(verb) && (
        <button type="button" class="button chosen" title={t.verb[verb]} onClick={() => steer(session, verb)}>
          <Icon name={icon} />
          <span class="unseen">{t.verb[verb]}: </span>
          <span class="ellipsis">{label}</span>
        </button>
      )
    );
  };
  return (
    <div class="composer">
      <Receipts outbox={outbox} steering={steering} queue={session.queued.length > 0} />
      <Problem text={outbox.problem.value ?? stopping.problem.value ?? steering.trouble} />
      {unlocked.value && obstacle && (
        <Note tone={outbox.empty ? "plain" : "info"} icon="power" text={obstacleWords(obstacle)}>
          {remedy && (
            <button
              ref={offer}
              type="button"
              class={outbox.empty ? "button outlined" : "button primary"}
              aria-disabled={busy}
              onClick={() => outbox.send(remedy).then(() => field.current?.focus())}
            >
              {(outbox.empty ? t.verb : t.andSend)[remedy]}
            </button>
          )}
        </Note>
      )}
      {sign && (
        <Note
          tone={outbox.asCommand.value ? "warn" : "plain"}
          icon="command"
          text={(outbox.asCommand.value ? t.asCommand : t.asText)(sign)}
        >
          <Switch on={outbox.asCommand} label={t.runAsCommand} />
        </Note>
      )}
      <MessageBox
        draft={outbox}
        field={field}
        label={t.message}
        placeholder={t.placeholder(session.source_label)}
        takesImages={takes_images}
        onSubmit={submit}
      >
        {unlocked.value ? (
          <>
            <AttachButton draft={outbox} takesImages={takes_images} />
            {choiceButton("set_model", "thinking", steering.models, steering.model)}
            {choiceButton("set_mode", "shield", steering.modes, steering.mode)}
            {can.includes("screen") && (
              <button type="button" class="button chosen" onClick={() => steer(session, "screen")}>
                <Icon name="screen" />
                <span class="ellipsis">{t.verb.screen}</span>
              </button>
            )}
            <span class="push" />
            {can.includes("stop") && (
              <button type="button" class="button outlined" aria-disabled={stopping.busy.value} onClick={stop}>
                <Icon name="square" />
                {t.stop}
              </button>
            )}
            <button
              type="button"
              class="button primary send"
              aria-label={busy ? t.sending : t.send}
              aria-disabled={busy || outbox.empty}
              title={[channel && t.channel[channel], t.keys].filter(Boolean).join("\n")}
              onClick={submit}
            >
              {busy ? <Spinner /> : <Icon name="send" />}
            </button>
          </>
        ) : (
          <Locked label={t.send} class="push" />
        )}
      </MessageBox>
    </div>
  );
}
