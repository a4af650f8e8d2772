import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api, messageOf } from "../api/client.ts";
import { reach } from "../fleet/members.ts";
import { Missing } from "../fleet/parts.tsx";
import { catalog } from "../state/catalog.ts";
import { roughlyNow } from "../state/clock.ts";
import { faultOf } from "../state/period.ts";
import { linkTo } from "../state/route.ts";
import { useAnswer } from "../state/useAnswer.ts";
import { download } from "../ui/download.ts";
import { Icon } from "../ui/Icon.tsx";
import { IndexingProgress } from "../ui/IndexingProgress.tsx";
import { words } from "../words/index.ts";
import { searchWords } from "../words/search.ts";
import { usageWords } from "../words/usage.ts";
import { CacheChart, SpendChart } from "./charts.tsx";
import { ChartChoices, Filters } from "./choices.tsx";
import { Dearest } from "./Dearest.tsx";
import { isStep, type Question, readQuestion } from "./question.ts";
import { slotsOf } from "./slots.ts";
import { Table } from "./Table.tsx";
import { Totals } from "./Totals.tsx";
import { Windows } from "./Windows.tsx";
import "./usage.css";
import "./charts.css";

const DEAREST = 6;
/** Each agent has blocks of its own, and those under way are among the newest. */
const LATEST_BLOCKS = 20;
const REFRESH_SECONDS = 20;
const FIRST_ROWS = 50;

async function load(question: Question, rows: number, stop: AbortSignal) {
  const { by, step, split, ask } = question;
  const [series, dearest, blocks, table] = await Promise.all([
    api.usage(ask({ by: step, split }), stop),
    api.usage(ask({ by: "session", limit: DEAREST }), stop),
    api.usage(ask({ by: "blocks", limit: LATEST_BLOCKS, since: null, until: null }), stop),
    isStep(by) ? null : api.usage(ask({ by, limit: rows + 1 }), stop),
  ]);
  return { question, series, dearest: dearest.rows, blocks: blocks.rows, table: table ?? series };
}

export function Usage() {
  const [t, u] = [words(), usageWords()];
  const question = readQuestion();
  const { by, period, split, measure, filtered, zone, ask } = question;
  const [rows, setRows] = useState(FIRST_ROWS);
  const fault = faultOf(period);
  const { value, problem, stale } = useAnswer(
    ask({ by, split, rows }),
    async (stop) => (fault ? undefined : load(question, rows, stop)),
    { round: `${Math.floor(roughlyNow.value / REFRESH_SECONDS)} ${Boolean(catalog.indexing.value)} ${reach.value}` },
  );
  const trouble = fault ? searchWords()[fault] : problem;
  // Until the answer comes, the last one is drawn as it was asked.
  const drawn = value?.question ?? question;
  const axis = value && {
    step: drawn.step,
    slots: slotsOf(value.series.rows, drawn.step, drawn.period, Date.now() / 1000),
  };
  return (
    <main class="sheet-page usage" tabIndex={-1} aria-busy={stale}>
      <div class="usage-head row">
        <h1>{u.usage}</h1>
        <span class="aside ellipsis">{zone}</span>
        <Csv question={question} />
      </div>
      <Filters question={question} modelName={value?.series.rows[0]?.models[0]} />
      {value?.series.partial && (
        <div class="callout" data-tone="info">
          <p>{t.partialTotals}</p>
          <IndexingProgress />
        </div>
      )}
      <Missing members={value?.series.missing} />
      {trouble && (
        <p class="callout" data-tone="warn" role="alert">
          {trouble}
        </p>
      )}
      {!value && !trouble && <p class="nothing">{t.loading}</p>}
      {value?.series.rows[0] && <Totals report={value.series} />}
      {value && <Windows blocks={value.blocks} limits={value.series.limits} />}
      {value && !value.series.rows[0] && (
        <Nothing ever={value.blocks.length > 0 || value.series.missing.length > 0 || filtered} />
      )}
      {value?.series.rows[0] && axis && (
        <>
          <Panel title={u.overTime[measure]} tools={<ChartChoices question={question} />}>
            <SpendChart {...axis} split={drawn.split} measure={measure} />
          </Panel>
          <div class="pair">
            <Panel title={u.cacheRate}>
              <CacheChart {...axis} />
            </Panel>
            <Panel title={u.dearest}>
              <Dearest rows={value.dearest} />
            </Panel>
          </div>
          <Table report={value.table} most={rows} />
          {value.table.rows.length > rows && (
            <button type="button" class="button outlined further" onClick={() => setRows(rows * 4)}>
              {t.showMore}
            </button>
          )}
        </>
      )}
    </main>
  );
}

function Panel({ title, tools, children }: { title: string; tools?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="panel chart">
      <div class="row">
        <h2>{title}</h2>
        {tools}
      </div>
      {children}
    </section>
  );
}

function Nothing({ ever }: { ever: boolean }) {
  const u = usageWords();
  return (
    <div class="blank">
      <Icon name="chart" />
      <h2>{ever ? u.noneHere : u.noneYet}</h2>
      {ever ? (
        <a class="button primary" {...linkTo("/usage?days=all")}>
          {u.showAll}
        </a>
      ) : (
        <p>{u.noneYetHelp}</p>
      )}
    </div>
  );
}

function Csv({ question: { by, ask } }: { question: Question }) {
  const [problem, setProblem] = useState("");
  const save = () => {
    setProblem("");
    download(api.usageCsv(ask({ by })), `usage-${by}.csv`).catch((error) => setProblem(messageOf(error)));
  };
  return (
    <>
      <span class="aside toned push" data-tone="danger" role="alert">
        {problem}
      </span>
      <button type="button" class="button outlined" onClick={save}>
        <Icon name="download" />
        {usageWords().csv}
      </button>
    </>
  );
}
