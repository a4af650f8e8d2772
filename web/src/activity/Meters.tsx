import { useRef } from "preact/hooks";
import { api } from "../api/client.ts";
import type { Meters as Sample } from "../api/types.ts";
import { NOTHING } from "../session/spend.ts";
import { usePolled } from "../state/usePolled.ts";
import { Pairs, Popover } from "../ui/Popover.tsx";
import { useOnScreen } from "../ui/useOnScreen.ts";
import { paneWords } from "../words/panes.ts";

const EVERY_MS = 5000;
const NEARLY_FULL = 0.9;

const percent = (share: number) => `${Math.round(share * 100)}%`;
const memory = ({ memory_used, memory_total }: Pick<Sample, "memory_used" | "memory_total">) =>
  `${(memory_used / 2 ** 30).toFixed(1)} / ${(memory_total / 2 ** 30).toFixed(1)} GiB`;

export function Meters() {
  const p = paneWords();
  const element = useRef<HTMLDivElement>(null);
  // The server samples only when asked, so nothing is sampled while nobody looks.
  const sample = usePolled(() => api.meters().catch(() => null), EVERY_MS, useOnScreen(element));
  const loads = sample?.gpus.flatMap(({ load }) => load ?? []) ?? [];
  const gpus = sample?.gpus.map(({ name, load, ...used }, place): [string, string] => [
    `${p.gpu} ${place}`,
    [name, load === null ? p.notAvailable : percent(load), memory(used)].join(" · "),
  ]);
  const details = (
    <>
      <p>{p.machine}</p>
      {sample && (
        <Pairs
          pairs={[
            [p.cpu, percent(sample.cpu)],
            [p.ram, memory(sample)],
            [p.gpu, gpus?.length ? null : p.noGpu],
            ...(gpus ?? []),
          ]}
        />
      )}
    </>
  );
  return (
    <div class="meters" ref={element}>
      <Popover class="to-left" details={details}>
        <Meter name={p.cpu} share={sample?.cpu} />
        <Meter name={p.ram} share={sample ? sample.memory_used / sample.memory_total : undefined} />
        <Meter
          name={p.gpu}
          share={loads.length ? Math.max(...loads) : undefined}
          none={sample ? p.notAvailable : NOTHING}
        />
      </Popover>
    </div>
  );
}

function Meter({ name, share, none = NOTHING }: { name: string; share: number | undefined; none?: string }) {
  return (
    <span class="meter" data-tone={(share ?? 0) > NEARLY_FULL ? "warn" : "good"}>
      <span class="label">{name}</span>
      {share === undefined ? null : <span class="gauge" style={{ "--bars": Math.round(share * 10) }} />}
      <span class="value">{share === undefined ? none : percent(share)}</span>
    </span>
  );
}
