import type { RefObject } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { PendingProposal } from "../api/types.ts";
import { Body } from "../requests/Body.tsx";
import { SteadyButton } from "../requests/Steady.tsx";
import { now } from "../state/clock.ts";
import { Effort } from "../steering/draft.ts";
import { Icon } from "../ui/Icon.tsx";
import { useBriefly } from "../ui/useBriefly.ts";
import { messengerWords, placeName } from "../words/messenger.ts";
import { clock } from "../words/numbers.ts";
import { requestWords } from "../words/requests.ts";
import { Blocks } from "./Blocks.tsx";
import { say } from "./state.ts";
import "../requests/requests.css";

const NOTE_MS = 4000;

/** Its buttons name its code, so they can never answer a proposal that has taken its place. */
export function Proposal({ proposal, onDone }: { proposal: PendingProposal; onDone: RefObject<HTMLElement | null> }) {
  const m = messengerWords();
  const effort = useMemo(() => new Effort(), []);
  const [early, onEarly] = useBriefly(NOTE_MS);
  const [sent, onSent] = useBriefly(NOTE_MS);
  const [unread, setUnread] = useState(false);
  const left = proposal.expires - now.value;
  const answer = (word: string) => () =>
    effort.run(async () => {
      await say(`${word} ${proposal.code}`);
      onSent();
      // A phone would raise its keyboard.
      if (matchMedia("(pointer: fine)").matches) onDone.current?.focus();
    });
  const blocked = effort.busy.value || sent || left <= 0;
  return (
    <section class="proposal callout request" data-tone="warn" aria-label={m.confirmThis}>
      <p class="row">
        <Icon name="question" />
        <strong>{m.confirmThis}</strong>
        <span class="chip" data-tone="plain">
          {placeName(proposal.platform)}
        </span>
        <span class="push aside">{left > 0 ? m.timeLeft(clock(left)) : m.expired}</span>
      </p>
      <Body onUnread={setUnread}>
        <div class="asked-command">
          <Blocks blocks={proposal.blocks} />
        </div>
      </Body>
      <div class="decide">
        <div class="row">
          <SteadyButton class="primary" blocked={blocked || unread} onPress={answer("confirm")} onEarly={onEarly}>
            <Icon name="check" />
            {m.confirm}
          </SteadyButton>
          <SteadyButton class="no" blocked={blocked} onPress={answer("cancel")} onEarly={onEarly}>
            <Icon name="cross" />
            {m.cancel}
          </SteadyButton>
        </div>
        <p class="aside" role="status">
          {effort.problem.value ?? (unread ? m.readToEnd : early && requestWords().tooEarly)}
        </p>
      </div>
    </section>
  );
}
