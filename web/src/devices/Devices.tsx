import { useEffect, useMemo, useState } from "preact/hooks";
import { api, controlToken, pairing } from "../api/client.ts";
import { FROM_OUTSIDE, pair, unpair } from "../api/signIn.ts";
import type { BrowserOffer, PairedBrowser } from "../api/types.ts";
import { SteadyButton } from "../requests/Steady.tsx";
import { catalog } from "../state/catalog.ts";
import { now } from "../state/clock.ts";
import { useAnswer } from "../state/useAnswer.ts";
import { unlocked } from "../steering/act.ts";
import { Effort } from "../steering/draft.ts";
import { Problem } from "../steering/Note.tsx";
import { ToType } from "../steering/ToType.tsx";
import { useOffer } from "../steering/useOffer.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { Icon } from "../ui/Icon.tsx";
import { deviceWords } from "../words/devices.ts";
import { age } from "../words/phrases.ts";
import { requestWords } from "../words/requests.ts";
import { shellWords } from "../words/shell.ts";
import { Offer } from "./Offer.tsx";
import "./devices.css";

const REFRESH_MS = 2000;

/** The paired browsers, and the way to pair another. */
export function Devices({ close }: { close: () => void }) {
  const t = deviceWords();
  const effort = useMemo(() => new Effort(), []);
  const [round, setRound] = useState(0);
  const refresh = () => setRound((last) => last + 1);
  const answer = useAnswer(`pairings ${round}`, api.pairings);
  useEffect(() => {
    // The stream does not announce a pairing. Counting from the last answer lets a slow one arrive.
    const timer = answer.stale ? undefined : setTimeout(refresh, REFRESH_MS);
    return () => clearTimeout(timer);
  }, [answer.stale]);
  const browsers = answer.value?.browsers;
  const change = (work: () => Promise<void>) => effort.run(work).then(refresh);
  const revoke = ({ id }: PairedBrowser) =>
    change(async () => {
      await api.revokePairing(id);
      if (id !== pairing.peek()?.id) return;
      unpair();
      close();
    });
  const remember = () =>
    change(async () => pair(new URL((await api.offerPairing(true, !FROM_OUTSIDE)).link).hash.replace("#pair=", "")));
  return (
    <Dialog class="steering-dialog devices" title={shellWords().devices} onClose={close}>
      <div class="dialog-body">
        {browsers?.length === 0 && <p class="aside">{t.none}</p>}
        {!!browsers?.length && (
          <ul class="places" aria-label={t.paired}>
            {browsers.map((one) => (
              <li key={one.id} class="row">
                <Particulars browser={one} parent={browsers.find(({ id }) => id === one.parent)} />
                <SteadyButton
                  class="outlined push"
                  onPress={() => revoke(one)}
                  onEarly={() => (effort.problem.value = requestWords().tooEarly)}
                >
                  {one.id === pairing.value?.id ? t.signOut : t.revoke}
                  <span class="unseen"> {one.name}</span>
                </SteadyButton>
              </li>
            ))}
          </ul>
        )}
        <Problem text={effort.problem.value ?? answer.problem} />
        {browsers && <PairAnother effort={effort} newest={browsers[0]?.created ?? 0} />}
        {controlToken.value && unlocked.value && !pairing.value?.control && (
          <section>
            <h3 class="label">{t.thisBrowser}</h3>
            <p>{t.rememberWhy}</p>
            <button type="button" class="button outlined" onClick={remember}>
              <Icon name="key" />
              {t.remember}
            </button>
          </section>
        )}
      </div>
    </Dialog>
  );
}

function Particulars({ browser, parent }: { browser: PairedBrowser; parent?: PairedBrowser }) {
  const t = deviceWords();
  const facts = [t.lastSeen(age(now.value - browser.last_seen)), parent && t.endsWith(parent.name)];
  return (
    <div class="particulars">
      <div class="row">
        <bdi class="ellipsis">{browser.name}</bdi>
        {browser.id === pairing.value?.id && (
          <span class="chip" data-tone="good">
            {t.thisOne}
          </span>
        )}
      </div>
      <div class="row aside">
        <span class="chip" data-tone={browser.control ? "warn" : "plain"}>
          {browser.control ? t.control : t.watches}
        </span>
        {facts.filter(Boolean).join(" · ")}
      </div>
    </div>
  );
}

function PairAnother({ effort, newest }: { effort: Effort; newest: number }) {
  const t = deviceWords();
  const [offer, setOffer] = useOffer<BrowserOffer>(newest);
  const ask = (control: boolean) => () => effort.run(async () => setOffer(await api.offerPairing(control)));
  const info = catalog.info.value;
  const hindrance = info?.privacy === "stream" ? t.notOnStream : info?.paired && !unlocked.value && t.notFromHere;
  return (
    <section>
      <h3 class="label">{t.pairAnother}</h3>
      <p>{hindrance || t.pairWhy}</p>
      {hindrance ? (
        <ToType command="tailtower pair" />
      ) : (
        <>
          <div class="row">
            <button type="button" class="button outlined" onClick={ask(false)}>
              <Icon name="phone" />
              {t.offerWatching}
            </button>
            {unlocked.value && (
              <button type="button" class="button outlined" onClick={ask(true)}>
                <Icon name="steer" />
                {t.offerControl}
              </button>
            )}
          </div>
          {offer && <Offer key={offer.link} offer={offer} />}
        </>
      )}
    </section>
  );
}
