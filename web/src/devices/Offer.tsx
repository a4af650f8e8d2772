import { useLayoutEffect, useRef } from "preact/hooks";
import type { BrowserOffer } from "../api/types.ts";
import { now } from "../state/clock.ts";
import { Note } from "../steering/Note.tsx";
import { ToType } from "../steering/ToType.tsx";
import { deviceWords } from "../words/devices.ts";
import { clock } from "../words/numbers.ts";

export function Offer({ offer }: { offer: BrowserOffer }) {
  const t = deviceWords();
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void element.current?.scrollIntoView({ block: "nearest" }), []);
  const left = offer.expires - now.value;
  if (left <= 0) return <p>{t.expired}</p>;
  return (
    <div ref={element} class="device-offer">
      {offer.public && <Qr rows={offer.qr} />}
      <div>
        {offer.public ? <p>{t.scan}</p> : <Note tone="info" icon="alert" text={t.notPublic} />}
        <ToType command={offer.link} label={t.copyLink} />
        {offer.control && <Note tone="warn" icon="alert" text={t.givesControl} />}
        <p class="aside">{t.timeLeft(clock(left))}</p>
      </div>
    </div>
  );
}

/** Dark on light in every theme, since not every camera reads the reverse. */
function Qr({ rows }: { rows: string[] }) {
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(({ 0: run, index: x }) => `M${x} ${y}h${run.length}v1H${x}Z`),
  );
  return (
    <svg class="qr" viewBox={`0 0 ${rows.length} ${rows.length}`} role="img" aria-label={deviceWords().qr}>
      <path d={runs.join("")} />
    </svg>
  );
}
