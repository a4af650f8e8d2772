import { useComputed } from "@preact/signals";
import type { Prompt, Reply, Thinking } from "../api/types.ts";
import { memberOf, unreachableWords } from "../fleet/members.ts";
import { ContextValue } from "../session/Facts.tsx";
import { NOTHING } from "../session/spend.ts";
import { now } from "../state/clock.ts";
import type { Entry } from "../state/events.ts";
import { SILENT_SECONDS, STALLED_SECONDS, waitsOnModel } from "../tail/mood.ts";
import { Age, Elapsed, STATE_LOOKS, StateMark, TierChip } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Markdown } from "../ui/Markdown.tsx";
import { words } from "../words/index.ts";
import { headline } from "../words/phrases.ts";
import { wallWords } from "../words/wall.ts";
import type { Agent } from "./agent.ts";

const CAPTION_CHARACTERS = 400;

/** What the agent is doing, and for how long. A running command is not a wait on the model, however long it takes. */
export function Doing({ agent }: { agent: Agent }) {
  const w = wallWords();
  const { status, state, cwd, updated, attention } = agent.session.value;
  if (agent.lost.value) {
    return (
      <span class="doing row" data-tone="plain">
        <StateMark state="unreachable" />
        <strong class="ellipsis">{unreachableWords(memberOf(agent.session.value))}</strong>
      </span>
    );
  }
  const onModel = waitsOnModel(agent.session.value);
  const silence = onModel && updated ? now.value - updated : 0;
  const stalled = silence >= STALLED_SECONDS;
  const [what, target] = silence < SILENT_SECONDS ? headline(status, cwd) : [stalled ? w.stalled : w.waiting, ""];
  const call = status.recent.findLast(({ outcome }) => outcome === null);
  const since = attention?.since ?? (onModel ? updated : status.doing === "call" ? call?.started : null);
  return (
    <span class="doing row" data-tone={stalled ? "danger" : STATE_LOOKS[state].tone}>
      {stalled ? <Icon name="job" /> : <StateMark state={state} background={status.doing === "background"} />}
      <span class="ellipsis" title={attention?.detail ?? target}>
        <strong class="toned">
          {what}
          {target && words().colon}
        </strong>
        {target}
      </span>
      <span class="doing-clock">
        {since ? <Elapsed since={since} /> : !agent.live.value && updated && <Age of={updated} />}
      </span>
    </span>
  );
}

export function Tier({ agent }: { agent: Agent }) {
  const { permission } = agent.session.value;
  return permission && <TierChip permission={permission} />;
}

export function ContextGauge({ agent }: { agent: Agent }) {
  const { context } = words();
  return (
    <span class="agent-context row push" title={context}>
      <span class="unseen">{context}</span>
      <ContextValue context={agent.session.value.context} />
    </span>
  );
}

const SCORE_ICONS = { edits: "edit", commands: "command", failures: "cross", streak: "check", rate: "pulse" } as const;

export function Scoreboard({ agent }: { agent: Agent }) {
  const { score, tool_failures, tokens_per_second: rate } = agent.session.value;
  return (
    <ul class="scoreboard row push">
      <Score name="edits" value={score.edits} />
      <Score name="commands" value={score.commands} />
      <Score name="failures" value={tool_failures} />
      <Score name="streak" value={score.streak} />
      <Score name="rate" value={rate === null ? NOTHING : Math.round(rate)} />
    </ul>
  );
}

function Score({ name, value }: { name: keyof typeof SCORE_ICONS; value: number | string }) {
  const w = wallWords();
  return (
    <li data-score={name} data-tone={name === "failures" && value ? "danger" : "plain"} title={w.scoreHelp[name]}>
      <Icon name={SCORE_ICONS[name]} />
      <span class="score-name">{w.score[name]}</span> <b>{value}</b>
    </li>
  );
}

const isSpoken = (entry: Entry): entry is Prompt | Reply | Thinking =>
  (entry.kind === "reply" || entry.kind === "thinking" || (entry.kind === "prompt" && entry.author !== "system")) &&
  entry.text.trim() !== "";

/** The start of the latest thought, reply or prompt. */
export function Caption({ agent }: { agent: Agent }) {
  const t = words();
  const said = useComputed(() => agent.feed.entries.value.findLast(isSpoken)).value;
  if (!said) return <div class="caption" />;
  const [start = ""] = said.text
    .trim()
    .slice(0, CAPTION_CHARACTERS)
    .split(/\n\s*\n(?=[|`])/);
  const speaker = said.kind === "prompt" ? t.author[said.author] : said.kind === "thinking" && t.thinking;
  return (
    <div class="caption" data-kind={said.kind}>
      {speaker ? <span class="label">{speaker}</span> : <Icon name="chat" />}
      <div key={said.id} class="caption-text excerpt">
        {said.kind === "prompt" ? start : <Markdown text={start} />}
      </div>
    </div>
  );
}
