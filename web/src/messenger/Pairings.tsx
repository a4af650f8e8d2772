import { useMemo } from "preact/hooks";
import { controlled } from "../api/client.ts";
import type { ChatSettings, PairedSender, PairingCode } from "../api/types.ts";
import { SteadyButton } from "../requests/Steady.tsx";
import { now } from "../state/clock.ts";
import { Effort } from "../steering/draft.ts";
import { Problem } from "../steering/Note.tsx";
import { ToType } from "../steering/ToType.tsx";
import { useOffer } from "../steering/useOffer.ts";
import { Icon } from "../ui/Icon.tsx";
import { messengerWords, placeName } from "../words/messenger.ts";
import { clock } from "../words/numbers.ts";
import { moment } from "../words/phrases.ts";
import { requestWords } from "../words/requests.ts";
import { settings } from "./state.ts";

export function Pairings({ pairings, possible }: { pairings: PairedSender[]; possible: boolean }) {
  const m = messengerWords();
  const effort = useMemo(() => new Effort(), []);
  const [offer, setOffer] = useOffer<PairingCode>(pairings[0]?.time ?? 0);
  const ask = () => effort.run(async () => setOffer(await controlled<PairingCode>("chat/pairing-codes", {})));
  const revoke = ({ platform, sender }: PairedSender) =>
    effort.run(async () => {
      settings.held.value = await controlled<ChatSettings>("chat/pairings/revoke", { platform, sender });
    });
  return (
    <section class="chat-pairings" aria-label={m.pairing}>
      <div class="row">
        <p class="aside">{possible ? m.pairingWhy : m.pairingNeeds}</p>
        {possible && (
          <button type="button" class="button outlined push" onClick={ask}>
            <Icon name="key" />
            {m.getCode}
          </button>
        )}
      </div>
      {offer && <Offer offer={offer} />}
      <Problem text={effort.problem.value} />
      {pairings.map((one) => (
        <div key={`${one.platform} ${one.sender} ${one.group}`} class="row paired">
          <span class="chip" data-tone="info">
            {placeName(one.platform)}
          </span>
          <code class="ellipsis">{one.sender}</code>
          <span class="aside ellipsis">
            {one.group ? m.inGroup(one.group) : m.direct} · {moment(one.time)}
          </span>
          <SteadyButton
            class="outlined push"
            onPress={() => revoke(one)}
            onEarly={() => (effort.problem.value = requestWords().tooEarly)}
          >
            {m.revoke}
            <span class="unseen"> {one.sender}</span>
          </SteadyButton>
        </div>
      ))}
    </section>
  );
}

function Offer({ offer }: { offer: PairingCode }) {
  const m = messengerWords();
  const left = offer.expires - now.value;
  if (left <= 0) return <p class="aside">{m.expired}</p>;
  return (
    <div class="offer">
      <ToType command={offer.code} />
      <p class="aside">
        {m.sendCode} {m.timeLeft(clock(left))}
      </p>
    </div>
  );
}
