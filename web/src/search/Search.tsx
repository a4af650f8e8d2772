import { useLayoutEffect, useState } from "preact/hooks";
import { api, asQuery } from "../api/client.ts";
import type { SearchKind } from "../api/types.ts";
import { chooseMachine, machine } from "../fleet/machine.ts";
import { reach } from "../fleet/members.ts";
import { Missing } from "../fleet/parts.tsx";
import { catalog } from "../state/catalog.ts";
import { faultOf, periodOf } from "../state/period.ts";
import { amended, navigate, routedQuery } from "../state/route.ts";
import { useAnswer } from "../state/useAnswer.ts";
import { AgentAndProject, type Amend, Days, Filter } from "../ui/Filters.tsx";
import { Icon } from "../ui/Icon.tsx";
import { IndexingProgress } from "../ui/IndexingProgress.tsx";
import { boardWords } from "../words/board.ts";
import { words } from "../words/index.ts";
import { searchWords } from "../words/search.ts";
import { Hints } from "./Hints.tsx";
import { Hits } from "./Hits.tsx";
import { QueryField } from "./QueryField.tsx";
import { ScanBar } from "./ScanBar.tsx";
import { hitPath, TYPING_PAUSE_MS } from "./Snippet.tsx";
import { useScan } from "./useScan.ts";
import "./search.css";

const LIMITS = [40, 200, 1000];
const WHILE_INDEXING_MS = 2000;
const FILTERS = ["agent", "project", "kind", "since", "until"];
const SCANNED: (string | null)[] = ["thinking", "output"] satisfies SearchKind[];

/** A scan reads every log, so each new question has to ask for one again. */
const amend: Amend = (values) => navigate(amended({ scan: null, limit: null, ...values }), "replaceState");

export function Search() {
  const [t, s] = [words(), searchWords()];
  const query = routedQuery.value;
  const [q, kind, period] = [query.get("q")?.trim(), query.get("kind"), periodOf(query)];
  const limit = LIMITS.find((one) => one >= Number(query.get("limit"))) ?? LIMITS[0];
  const fault = faultOf(period);
  const filters = { agent: query.get("agent"), project: query.get("project"), host: machine.value, kind, ...period };
  const question = q && !fault ? asQuery({ q, limit, ...filters }) : "";
  const indexOff = catalog.info.value?.search_index === false;
  const needsScan = indexOff || SCANNED.includes(kind);
  const indexed = useAnswer(
    question,
    async (stop) => (question && !needsScan ? api.search(question, stop) : undefined),
    {
      pauseMs: TYPING_PAUSE_MS,
      round: `${indexOff || (catalog.indexing.value && Math.floor(Date.now() / WHILE_INDEXING_MS))} ${reach.value}`,
    },
  );
  const [scan, stopScan] = useScan(query.has("scan") ? question : null);
  const found = question ? (scan ? scan.step : indexed.value) : undefined;
  const settled = scan ? scan.ended : !indexed.stale;
  const problem = fault ? s[fault] : question && (scan ?? indexed).problem;
  const filtering = FILTERS.some((name) => query.has(name)) || machine.value !== "";
  const clear = () => {
    chooseMachine("");
    amend(Object.fromEntries(FILTERS.map((name) => [name, null])));
  };
  const higher = found?.more && LIMITS.find((one) => one > (limit ?? 0));
  const startScan = () => amend({ scan: "1" });

  // Enter may come before the answer to what was typed, and then waits for it.
  const [entered, setEntered] = useState<string | null>(null);
  useLayoutEffect(() => {
    if (entered === null || (entered === question && !settled && !scan)) return;
    setEntered(null);
    if (entered !== question || !question) return;
    if (found?.hits[0]) navigate(hitPath(found.hits[0]));
    else if (!scan) startScan();
  });
  const enter = (deep: boolean) => (deep ? startScan() : setEntered(question));

  const onKeyDown = (event: KeyboardEvent) => walk(event, scan && !scan.ended ? stopScan : null);
  return (
    <main class="sheet-page search" tabIndex={-1} onKeyDown={onKeyDown}>
      <h1 class="unseen">{s.search}</h1>
      <QueryField text={query.get("q") ?? ""} search={(q) => amend({ q })} enter={enter} />
      <div class="filters">
        <AgentAndProject amend={amend} />
        <Filter
          name="kind"
          label={s.kind}
          any={s.anyKind}
          options={Object.entries(s.kinds)}
          amend={({ kind = null }) => amend({ kind, scan: SCANNED.includes(kind) ? "1" : null })}
        />
        <Days period={period} amend={amend} />
        {filtering && (
          <button type="button" class="button" onClick={clear}>
            {boardWords().clear}
          </button>
        )}
      </div>
      <div class="standing row" hidden={!question}>
        <output class="aside">{found && (settled || found.hits[0]) && s.count(found.hits.length, found.more)}</output>
        <ScanBar scan={scan} indexOff={indexOff} start={startScan} stop={stopScan} leave={() => amend({})} />
      </div>
      {indexOff && (
        <p class="callout" data-tone="info">
          {s.indexOff}
        </p>
      )}
      {!scan && !indexOff && catalog.indexing.value && (
        <div class="callout" data-tone="info">
          <p>{s.stillIndexing}</p>
          <IndexingProgress />
        </div>
      )}
      {problem && (
        <p class="callout" data-tone="warn" role="alert">
          {problem}
        </p>
      )}
      <Missing members={found?.missing} />
      {!q && <Hints />}
      {found?.hits[0] && <Hits hits={found.hits} stale={!settled} />}
      {question && !problem && settled && !found?.hits[0] && (
        <div class="blank">
          <Icon name="search" />
          <h2>{!found ? s.notScanned : scan && !scan.step?.done ? s.noneSoFar : s.none(q ?? "")}</h2>
          <p>{[found && filtering && s.tryFewer, !scan && s.tryScan].filter(Boolean).join(" ")}</p>
        </div>
      )}
      {higher && (
        <button
          type="button"
          class="button outlined further"
          onClick={() => amend({ limit: String(higher), scan: query.get("scan") })}
        >
          {t.showMore}
        </button>
      )}
      {found?.more && !higher && <p class="nothing">{s.narrowDown}</p>}
    </main>
  );
}

/** The arrows walk the field and the hits. Esc stops a scan that runs, or else goes back to the field. */
function walk(event: KeyboardEvent, stopScan: (() => void) | null): void {
  if (event.isComposing) return;
  const stops = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>(".query input, .hit")];
  const place = stops.indexOf(event.target as HTMLElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && place >= 0) stops[place + step]?.focus();
  else if (event.key === "Escape" && stopScan) stopScan();
  else if (event.key === "Escape" && place !== 0) stops[0]?.focus();
  else return;
  event.preventDefault();
}
