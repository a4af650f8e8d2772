import type { ComponentChildren } from "preact";
import type { Context, Permission, Session, Tokens } from "../api/types.ts";
import { catalog } from "../state/catalog.ts";
import { Age, TierChip } from "../ui/badges.tsx";
import { Pairs, Popover } from "../ui/Popover.tsx";
import { words } from "../words/index.ts";
import { compact, dollars, exact } from "../words/numbers.ts";
import { moment } from "../words/phrases.ts";

const TOKEN_KINDS: (keyof Tokens)[] = ["input", "output", "cache_read", "cache_write"];
const NOTHING = "–";
const NEARLY_FULL = 0.85;

interface FactProps {
  name: "permissions" | "model" | "tokens" | "cost" | "context";
  note?: ComponentChildren;
  details: ComponentChildren;
  children: ComponentChildren;
}

function Fact({ name, note, details, children }: FactProps) {
  return (
    <Popover class={`fact fact-${name}`} details={details}>
      <span class="label">{words()[name]}</span>
      <span class="value ellipsis">{children}</span>
      <span class="note aside ellipsis">{note}</span>
    </Popover>
  );
}

export function Facts({ session }: { session: Session }) {
  const t = words();
  const { tokens, tokens_per_second: rate } = session;
  const total = tokens && TOKEN_KINDS.reduce((sum, kind) => sum + tokens[kind], 0);
  const work: [string, string | number | null][] = [
    [t.model, session.model],
    [t.provider, session.provider],
    [t.agentVersion, session.agent_version],
    [t.folder, session.cwd],
    [t.process, session.pid],
    [t.pane, session.pane],
    [t.turns, session.turns],
    [t.toolCalls, session.tool_calls],
    [t.toolFailures, session.tool_failures],
    [t.filesEdited, session.files_edited.length],
  ];
  return (
    <div class="facts">
      <Fact name="model" note={t.callCount(session.tool_calls, session.tool_failures)} details={<Pairs pairs={work} />}>
        {session.model ?? NOTHING}
      </Fact>
      <PermissionFact permission={session.permission} />
      <Fact
        name="tokens"
        note={rate !== null && t.speed(rate.toFixed(rate < 10 ? 1 : 0))}
        details={
          tokens ? <Pairs pairs={TOKEN_KINDS.map((kind) => [t.tokenKind[kind], exact(tokens[kind])])} /> : t.noData
        }
      >
        {total === null ? t.noData : compact(total)}
      </Fact>
      <CostFact session={session} />
      <ContextFact context={session.context} />
    </div>
  );
}

function PermissionFact({ permission }: { permission: Permission | null }) {
  const t = words();
  const details = permission && (
    <>
      <p>{permission.tier ? t.tierHelp[permission.tier] : t.unknownMode}</p>
      <p>{t.modeAsOf(permission.mode, moment(permission.as_of))}</p>
    </>
  );
  const note = permission && (
    <>
      {t.modeBasis[permission.basis]}
      {permission.mode} · <Age of={permission.as_of} />
    </>
  );
  return (
    <Fact name="permissions" note={note} details={details ?? t.unknown}>
      {permission ? <TierChip permission={permission} /> : NOTHING}
    </Fact>
  );
}

/** A sum that leaves out unpriced tokens says so, and no price at all is never shown as zero. */
function costWords(usd: number | null, unpricedTokens: number): string {
  if (!unpricedTokens) return usd === null ? NOTHING : dollars(usd);
  return usd ? `${dollars(usd)} + ${words().unpriced}` : words().unpriced;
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
    <Fact name="cost" note={family ? t.withSubagentsCost(family) : t.apiPrices} details={details}>
      {own}
    </Fact>
  );
}

function ContextFact({ context }: { context: Context | null }) {
  const t = words();
  const share = context?.window ? context.used / context.window : null;
  const pairs: [string, string][] = [
    [t.contextUsed, context ? exact(context.used) : t.unknown],
    [t.contextWindow, context?.window ? exact(context.window) : t.unknown],
  ];
  const note = context?.window && `${compact(context.used)} / ${compact(context.window)}`;
  return (
    <Fact name="context" note={note} details={<Pairs pairs={pairs} />}>
      {share === null ? (
        (context && compact(context.used)) || NOTHING
      ) : (
        <span class="row">
          <span
            class="gauge"
            data-tone={share > NEARLY_FULL ? "warn" : "good"}
            style={{ "--bars": Math.ceil(share * 10) }}
          />
          {Math.round(share * 100)}%
        </span>
      )}
    </Fact>
  );
}
