import { useComputed } from "@preact/signals";
import { Choice } from "../ui/Choice.tsx";
import { words } from "../words/index.ts";
import { clock } from "../words/numbers.ts";
import { relativeTo, timeOfDay } from "../words/phrases.ts";
import { wallWords } from "../words/wall.ts";
import type { Agent } from "./agent.ts";
import { SPANS, span } from "./choices.ts";
import { Dot } from "./Dot.tsx";
import { DEED_KINDS, type Deed, deedOf, outline } from "./deeds.ts";
import "./timeline.css";

const WIDTH = 1000;
/** How near a mark the pointer must be, as a share of the lane. */
const REACH = 0.01;
const TIP_CHARACTERS = 200;
const TICKS = [1, 0.8, 0.6, 0.4, 0.2];

export function Timeline({ agents }: { agents: readonly Agent[] }) {
  const w = wallWords();
  return (
    <section class="timeline" aria-label={w.timeline}>
      <div class="timeline-head row">
        <h2 class="label">{w.timeline}</h2>
        {DEED_KINDS.map((kind) => (
          <span key={kind} class="row aside legend">
            <svg viewBox="0 0 10 14" aria-hidden="true">
              <path data-deed={kind} d={outline(kind, kind === "said" || kind === "call" ? 4 : 0, 8)} />
            </svg>
            {w.deeds[kind]}
          </span>
        ))}
        <span class="push" />
        <Choice label={w.span} options={SPANS} chosen={span} draw={w.minutes} />
      </div>
      <ul class="lanes">
        {agents.map((agent) => (
          <Lane key={agent.id} agent={agent} />
        ))}
      </ul>
      <div class="timeline-axis" aria-hidden="true">
        {TICKS.map((share) => (
          <span key={share}>−{clock(Math.round(share * span.value * 60))}</span>
        ))}
        <span>{words().justNow}</span>
      </div>
    </section>
  );
}

/** Drawn with the clock, once a second, however busy its agent is. */
function Lane({ agent }: { agent: Agent }) {
  const w = wallWords();
  // Its events must not wait for the next tick when they first arrive.
  useComputed(() => agent.feed.page.value !== null).value;
  const [end, seconds] = [agent.feed.pacedNow.value, span.value * 60];
  const start = end - seconds;
  const { attention } = agent.session.peek();
  const runningUntil = attention?.since ?? (agent.live.peek() ? end : null);
  const deeds = agent.feed.entries.peek().flatMap((entry) => {
    const deed = deedOf(entry, runningUntil);
    return deed && deed.to >= start ? deed : [];
  });
  if (attention) deeds.push({ kind: "wait", from: attention.since, to: end });
  const x = (time: number) => Math.min(WIDTH - 2, Math.max(0, ((time - start) / seconds) * WIDTH));
  const kinds = DEED_KINDS.map((kind) => ({ kind, all: deeds.filter((deed) => deed.kind === kind) }));
  const page = agent.feed.page.peek();
  const unloaded = page?.more && page.events[0] ? x(page.events[0].time) : 0;

  const under = ({ currentTarget, clientX }: MouseEvent) => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    const time = start + ((clientX - left) / width) * seconds;
    const away = ({ from, to }: Deed) => Math.max(from - time, time - to, 0);
    return deeds.filter((deed) => away(deed) < seconds * REACH).sort((a, b) => away(a) - away(b))[0];
  };
  const open = (event: MouseEvent) => {
    const entry = under(event)?.entry;
    if (entry?.kind !== "step") agent.visit(entry && "chat");
    else if (entry.result?.changes.length) agent.focus.showEdit(entry.result.seq);
    else agent.visit(entry.head.action === "command" ? "console" : "chat");
  };
  return (
    <li class="lane">
      <button type="button" class="row" title={agent.title.value} onClick={() => agent.visit()}>
        <Dot id={agent.id} sign={agent.number} hollow />
        <span class="ellipsis">{agent.title.value}</span>
      </button>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the lane's button and the pane's dock lead to the same views */}
      <div
        role="img"
        aria-label={kinds.map(({ kind, all }) => `${w.deeds[kind]} ${all.length}`).join(", ")}
        onClick={open}
        onPointerMove={(event) => {
          const deed = under(event);
          event.currentTarget.title = deed ? describe(deed, agent.place.peek().cwd) : "";
        }}
      >
        <svg viewBox={`0 0 ${WIDTH} 14`} preserveAspectRatio="none" aria-hidden="true">
          {unloaded > 0 && (
            <path class="unloaded" d={`M0 7H${unloaded}`}>
              <title>{w.notLoaded}</title>
            </path>
          )}
          {kinds.map(({ kind, all }) => (
            <path key={kind} data-deed={kind} d={all.map(({ from, to }) => outline(kind, x(from), x(to))).join("")} />
          ))}
        </svg>
      </div>
    </li>
  );
}

function subjectOf({ entry }: Deed, cwd: string | null): string {
  if (entry?.kind === "step") return relativeTo(cwd, entry.head.target) || entry.head.tool;
  return entry && "text" in entry ? entry.text : "";
}

function describe(deed: Deed, cwd: string | null): string {
  return `${timeOfDay(deed.from)} ${wallWords().deeds[deed.kind]}\n${subjectOf(deed, cwd).slice(0, TIP_CHARACTERS)}`;
}
