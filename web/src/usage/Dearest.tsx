import type { UsageRow } from "../api/types.ts";
import { Host } from "../fleet/parts.tsx";
import { totalTokens } from "../session/spend.ts";
import { linkTo } from "../state/route.ts";
import { fleetWords } from "../words/fleet.ts";
import { words } from "../words/index.ts";
import { compact } from "../words/numbers.ts";
import { moment } from "../words/phrases.ts";
import { usageWords } from "../words/usage.ts";
import { agentsOf, costOf } from "./figures.ts";
import { closerLook } from "./question.ts";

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

export function Dearest({ rows }: { rows: UsageRow[] }) {
  const [t, u] = [words(), usageWords()];
  const most = rows[0]?.cost_usd ?? 0;
  return (
    <ol class="dearest">
      {rows.map((row) => {
        const facts = [agentsOf(row), u.tokenCount(compact(totalTokens(row.tokens))), moment(row.end)];
        const content = (
          <>
            <span class="row">
              <span class="ellipsis">{row.name || t.untitled}</span>
              <Hosts row={row} />
              {row.gone && <Gone />}
              <span class="mono push">{costOf(row)}</span>
            </span>
            <Bar share={(row.cost_usd ?? 0) / most} />
            <span class="tip">{row.gone ? `${facts.join(" · ")}. ${u.goneHelp}` : facts.join(" · ")}</span>
          </>
        );
        return (
          <li key={row.key}>
            {row.gone ? (
              // biome-ignore lint/a11y/noNoninteractiveTabindex: its values show on focus, as the others' do
              <div tabIndex={0}>{content}</div>
            ) : (
              <a {...linkTo(closerLook("session", row))}>{content}</a>
            )}
          </li>
        );
      })}
    </ol>
  );
}
