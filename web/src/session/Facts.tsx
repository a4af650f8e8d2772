import type { ComponentChildren } from "preact";
import { outputOverTime } from "../activity/output.ts";
import { Sparkline } from "../activity/Sparkline.tsx";
import type { Context, Permission, Session } from "../api/types.ts";
import { catalog } from "../state/catalog.ts";
import type { Feed } from "../state/feed.ts";
import { sparkline } from "../state/settings.ts";
import { TierChip } from "../ui/badges.tsx";
import { Pairs, Popover } from "../ui/Popover.tsx";
import { words } from "../words/index.ts";
import { compact, exact } from "../words/numbers.ts";
import { paneWords } from "../words/panes.ts";
import { duration, moment } from "../words/phrases.ts";
import { costWords, NOTHING, TOKEN_KINDS, totalTokens } from "./spend.ts";

const NEARLY_FULL = 0.85;

interface FactProps {
  name: string;
  label: string;
  details: ComponentChildren;
  children: ComponentChildren;
}

function Fact({ name, label, details, children }: FactProps) {
  return (
    <Popover class={`fact fact-${name}`} details={details}>
      <span class="label">{label}</span>
      <span class="value row">{children}</span>
    </Popover>
  );
}

export function Facts({ feed, session }: { feed: Feed; session: Session }) {
  const [t, p] = [words(), paneWords()];
  const { tokens } = session;
  const work: [string, number][] = [
    [t.turns, session.turns],
    [t.toolCalls, session.tool_calls],
    [t.toolFailures, session.tool_failures],
    [t.filesEdited, session.files_edited.length],
  ];
  const kinds = tokens && <Pairs pairs={TOKEN_KINDS.map((kind) => [t.tokenKind[kind], exact(tokens[kind])])} />;
  return (
    <div class="facts">
      <PermissionFact permission={session.permission} />
      <ContextFact context={session.context} />
      <Fact
        name="steps"
        label={p.steps}
        details={
          <>
            <p>{p.stepsHelp}</p>
            <h2 class="label">{t.thisSession}</h2>
            <Pairs pairs={work} />
          </>
        }
      >
        {session.status.step ?? NOTHING}
      </Fact>
      <Fact name="tokens" label={t.tokens} details={kinds ?? t.noData}>
        {tokens ? compact(totalTokens(tokens)) : t.noData}
      </Fact>
      <RateFact feed={feed} rate={session.tokens_per_second} />
      <CostFact session={session} />
    </div>
  );
}

function RateFact({ feed, rate }: { feed: Feed; rate: number | null }) {
  const p = paneWords();
  const output = sparkline.value ? outputOverTime(feed.page.value?.events ?? [], feed.ownFrom.value) : null;
  const details = (
    <>
      <p>{p.rateHelp}</p>
      {output && <p>{p.sparkHelp(duration(output.seconds))}</p>}
    </>
  );
  return (
    <Fact name="rate" label={p.rate} details={details}>
      {rate === null ? NOTHING : rate.toFixed(rate < 10 ? 1 : 0)}
      {output && <Sparkline values={output.slices} />}
    </Fact>
  );
}

function PermissionFact({ permission }: { permission: Permission | null }) {
  const t = words();
  const details = permission && (
    <>
      <p>{permission.tier ? t.tierHelp[permission.tier] : t.unknownMode}</p>
      <p>
        {permission.basis === "log"
          ? t.modeAsOf(permission.mode, moment(permission.as_of))
          : t.modeBasis[permission.basis] + permission.mode}
      </p>
    </>
  );
  return (
    <Fact name="permissions" label={t.permissions} details={details ?? t.unknown}>
      {permission ? <TierChip permission={permission} /> : NOTHING}
    </Fact>
  );
}

function CostFact({ session }: { session: Session }) {
  const t = words();
  const own = costWords(session.cost_usd, session.unpriced_tokens);
  const unpriced = session.unpriced_with_subagents_tokens;
  const family = session.subagents.length ? costWords(session.cost_with_subagents_usd, unpriced) : null;
  const details = (
    <>
      <Pairs
        pairs={[
          [t.thisSession, own],
          [t.withSubagents, family],
          [t.unpricedTokens, unpriced ? exact(unpriced) : null],
        ]}
      />
      <p>{t.costHelp(catalog.info.value?.prices_date ?? t.unknown)}</p>
      {catalog.indexing.value && <p>{t.partialTotals}</p>}
    </>
  );
  return (
    <Fact name="cost" label={t.cost} details={details}>
      {own}
    </Fact>
  );
}

function ContextFact({ context }: { context: Context | null }) {
  const t = words();
  const pairs: [string, string][] = [
    [t.contextUsed, context ? exact(context.used) : t.unknown],
    [t.contextWindow, context?.window ? exact(context.window) : t.unknown],
  ];
  return (
    <Fact name="context" label={t.context} details={<Pairs pairs={pairs} />}>
      <ContextValue context={context} />
    </Fact>
  );
}

export function ContextValue({ context }: { context: Context | null }) {
  if (!context?.window) return <>{context ? compact(context.used) : NOTHING}</>;
  const share = context.used / context.window;
  return (
    <>
      <span
        class="gauge"
        data-tone={share > NEARLY_FULL ? "warn" : "good"}
        style={{ "--bars": Math.ceil(share * 10) }}
      />
      {Math.round(share * 100)}%
    </>
  );
}
