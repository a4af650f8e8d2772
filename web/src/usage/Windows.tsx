import type { AgentLimits, Burn, Credit, LimitWindow, UsageRow } from "../api/types.ts";
import { withHost } from "../fleet/members.ts";
import { NOTHING } from "../session/spend.ts";
import { roughlyNow } from "../state/clock.ts";
import { compact, dollars, exact } from "../words/numbers.ts";
import { moment } from "../words/phrases.ts";
import { usageWords } from "../words/usage.ts";
import { agentsOf, costOf } from "./figures.ts";
import { Bar } from "./parts.tsx";

const NEARLY_USED_PERCENT = 80;

/** The blocks that are under way, and the windows of the agents' own plans. Neither follows the chosen period. */
export function Windows({ blocks, limits }: { blocks: UsageRow[]; limits: AgentLimits[] }) {
  const active = blocks.filter(({ burn }) => burn?.active);
  if (!active.length && !limits.length) return null;
  return (
    <section class="windows" aria-label={usageWords().now}>
      {active.map((block) => block.burn && <Block key={block.key} block={block} burn={block.burn} />)}
      {limits.flatMap(({ agent, label, host, windows, credit }) => [
        ...windows.map((window) => (
          <Limit key={`${host} ${agent} ${window.name}`} label={withHost(label, { host })} window={window} />
        )),
        credit && <Balance key={`${host} ${agent}`} label={withHost(label, { host })} credit={credit} />,
      ])}
    </section>
  );
}

function Block({ block, burn }: { block: UsageRow; burn: Burn }) {
  const u = usageWords();
  const elapsed = Math.min(1, (roughlyNow.value - block.start) / (block.end - block.start));
  const facts = [
    u.ends(moment(block.end), Math.round(elapsed * 100)),
    burn.tokens_per_minute !== null && u.perMinute(compact(burn.tokens_per_minute)),
    burn.usd_per_hour !== null && u.perHour(dollars(burn.usd_per_hour)),
    burn.projected_cost_usd !== null && u.headingFor(dollars(burn.projected_cost_usd)),
  ];
  return (
    <div class="panel" data-tone="info">
      <p class="row">
        <span class="ellipsis">
          {agentsOf(block)} · {u.currentBlock}
        </span>
        <span class="mono push">{costOf(block)}</span>
      </p>
      <Bar share={elapsed} />
      <p class="aside">{facts.filter(Boolean).join(" · ")}</p>
    </div>
  );
}

function Limit({
  label,
  window: { name, used_percent, minutes, resets, seen },
}: {
  label: string;
  window: LimitWindow;
}) {
  const u = usageWords();
  const over = resets !== null && resets <= roughlyNow.value;
  const used = `${Math.round(used_percent)}%`;
  const when = resets !== null && (over ? u.wasReset(moment(resets), used) : u.resets(moment(resets)));
  return (
    <div class="panel limit" data-tone={over ? "plain" : used_percent >= NEARLY_USED_PERCENT ? "warn" : "good"}>
      <p class="row">
        <span class="ellipsis" title={name}>
          {label} · {minutes ? u.limitOf(minutes) : name}
        </span>
        <span class="mono push">{over ? NOTHING : u.used(used)}</span>
      </p>
      <Bar share={over ? 0 : used_percent / 100} />
      <p class="aside">{[when, u.asOf(moment(seen))].filter(Boolean).join(" · ")}</p>
    </div>
  );
}

function Balance({ label, credit: { balance, unlimited, seen } }: { label: string; credit: Credit }) {
  const u = usageWords();
  const uncounted = unlimited ? u.unlimited : u.someLeft;
  return (
    <div class="panel credit" data-tone="plain">
      <p class="row">
        <span class="ellipsis">
          {label} · {u.creditsLeft}
        </span>
        <span class="mono push">{balance === null ? uncounted : exact(Math.round(balance * 100) / 100)}</span>
      </p>
      <p class="aside">{u.asOf(moment(seen))}</p>
    </div>
  );
}
