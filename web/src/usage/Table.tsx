import type { Grouping, Spent, UsageReport, UsageRow } from "../api/types.ts";
import { NOTHING, TOKEN_KINDS } from "../session/spend.ts";
import { linkTo } from "../state/route.ts";
import { words } from "../words/index.ts";
import { dollars, exact } from "../words/numbers.ts";
import { shellWords } from "../words/shell.ts";
import { usageWords } from "../words/usage.ts";
import { agentsOf, orNothing, percent, timeNamer } from "./figures.ts";
import { Gone, Hosts } from "./parts.tsx";
import { closerLook, isStep } from "./question.ts";

type Figures = Spent & Partial<Pick<UsageRow, "burn">>;
type Column = [title: string, cell: (figures: Figures) => string];

function columnsOf({ by, totals }: UsageReport): Column[] {
  const [t, u] = [words(), usageWords()];
  const burn: Column[] = [
    [u.tokensPerMinute, ({ burn }) => orNothing(burn?.tokens_per_minute, (rate) => exact(Math.round(rate)))],
    [u.costPerHour, ({ burn }) => orNothing(burn?.usd_per_hour, dollars)],
    [u.projected, ({ burn }) => orNothing(burn?.projected_cost_usd, dollars)],
  ];
  const unpriced: Column = [t.unpricedTokens, (row) => (row.unpriced_tokens ? exact(row.unpriced_tokens) : NOTHING)];
  return [
    [t.cost, ({ cost_usd }) => orNothing(cost_usd, dollars)],
    ...(totals.unpriced_tokens ? [unpriced] : []),
    ...(by === "blocks" ? burn : []),
    ...TOKEN_KINDS.map((kind): Column => [t.tokenKind[kind], ({ tokens }) => exact(tokens[kind])]),
    [u.cacheHits, ({ cache_hit_rate }) => percent(cache_hit_rate)],
  ];
}

function namer(by: Grouping): (row: UsageRow) => string {
  if (isStep(by)) return timeNamer(by, "full");
  const nameless = { session: words().untitled, project: shellWords().noProject, model: words().unknown }[by];
  return ({ name }) => name || nameless;
}

/** Times are newest first, and the rest dearest first. The total is of all rows, shown or not. */
export function Table({ report, most }: { report: UsageReport; most: number }) {
  const u = usageWords();
  const { by, totals } = report;
  const rows = (isStep(by) ? report.rows.toReversed() : report.rows).slice(0, most);
  const [columns, nameOf] = [columnsOf(report), namer(by)];
  const cells = (figures: Figures) => columns.map(([title, cell]) => <td key={title}>{cell(figures)}</td>);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must take focus to scroll by keyboard
    <section class="usage-table" tabIndex={0} aria-label={u.table}>
      <table>
        <thead>
          <tr>
            {[u.by[by], ...columns.map(([title]) => title)].map((title) => (
              <th key={title} class="label" scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.key}>
              <th scope="row">
                <span class="row" title={row.project ?? undefined}>
                  {row.gone || (by === "project" && !row.project) ? (
                    <span class="ellipsis">{nameOf(row)}</span>
                  ) : (
                    <a class="ellipsis" {...linkTo(closerLook(by, row))}>
                      {nameOf(row)}
                    </a>
                  )}
                  {row.gone && <Gone />}
                  {row.burn?.active && (
                    <span class="chip" data-tone="info">
                      {u.active}
                    </span>
                  )}
                  <span class="aside">
                    {by === "session" || by === "blocks" ? agentsOf(row) : words().sessionCount(row.sessions)}
                  </span>
                  <Hosts row={row} />
                </span>
              </th>
              {cells(row)}
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <th scope="row">{u.total}</th>
            {cells(totals)}
          </tr>
        </tfoot>
      </table>
    </section>
  );
}
