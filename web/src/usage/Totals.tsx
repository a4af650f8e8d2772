import type { UsageReport } from "../api/types.ts";
import { totalTokens } from "../session/spend.ts";
import { words } from "../words/index.ts";
import { compact, dollars } from "../words/numbers.ts";
import { usageWords } from "../words/usage.ts";
import { orNothing, percent } from "./figures.ts";

export function Totals({ report: { totals, unpriced_models, prices_date } }: { report: UsageReport }) {
  const [t, u] = [words(), usageWords()];
  const { tokens, unpriced_tokens: unpriced } = totals;
  const all = totalTokens(tokens);
  const figures = [
    [t.cost, orNothing(totals.cost_usd, dollars), u.listPrices(prices_date)],
    [t.tokens, compact(all), u.inOut(compact(all - tokens.output), compact(tokens.output), totals.replies)],
    [u.cacheRate, percent(totals.cache_hit_rate), u.fromCache(compact(tokens.cache_read))],
    [t.unpricedTokens, compact(unpriced), unpriced ? u.notInCost(unpriced_models.join(", ")) : u.allPriced],
  ];
  return (
    <dl class="totals">
      {figures.map(([name, figure, note]) => (
        <div key={name} class="panel">
          <dt class="label">{name}</dt>
          <dd class="figure">{figure}</dd>
          <dd class="aside">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
