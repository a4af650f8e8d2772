import type { UsageRow } from "../api/types.ts";
import { totalTokens } from "../session/spend.ts";
import { linkTo } from "../state/route.ts";
import { words } from "../words/index.ts";
import { compact } from "../words/numbers.ts";
import { moment } from "../words/phrases.ts";
import { usageWords } from "../words/usage.ts";
import { agentsOf, costOf } from "./figures.ts";
import { Bar, Gone, Hosts } from "./parts.tsx";
import { closerLook } from "./question.ts";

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
