import type { UsageRow } from "../api/types.ts";
import { Host } from "../fleet/parts.tsx";
import { fleetWords } from "../words/fleet.ts";
import { usageWords } from "../words/usage.ts";

export function Gone() {
  const u = usageWords();
  return (
    <span class="chip" data-tone="plain" title={u.goneHelp}>
      {u.gone}
    </span>
  );
}

const MOST_HOSTS = 3;

export function Hosts({ row: { hosts } }: { row: UsageRow }) {
  if (hosts.length <= MOST_HOSTS)
    return (
      <>
        {hosts.map((host) => (
          <Host key={host} of={{ host }} />
        ))}
      </>
    );
  return (
    <span class="aside" title={hosts.join(", ")}>
      {fleetWords().machineCount(hosts.length)}
    </span>
  );
}

/** A share of a whole, from 0 to 1. */
export function Bar({ share }: { share: number }) {
  return (
    <svg class="bar" aria-hidden="true">
      <rect class="track" width="100%" height="100%" rx={3} />
      <rect width={`${Math.min(1, Math.max(0, share || 0)) * 100}%`} height="100%" rx={3} />
    </svg>
  );
}
