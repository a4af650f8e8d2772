import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { absent } from "../fleet/machine.ts";
import { MachineFilter, Missing } from "../fleet/parts.tsx";
import { Screen } from "../shell/screens.tsx";
import { catalog } from "../state/catalog.ts";
import { linkTo, toggleView } from "../state/route.ts";
import { Choice } from "../ui/Choice.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Switch } from "../ui/Switch.tsx";
import { words } from "../words/index.ts";
import { wallWords } from "../words/wall.ts";
import { AgentPane, AgentStrip } from "./AgentPane.tsx";
import type { Agent } from "./agent.ts";
import { LAYOUTS, layout, PLACEMENTS, placement, showFiles, showTimeline } from "./choices.ts";
import { Crew } from "./crew.ts";
import { TeamTree } from "./TeamTree.tsx";
import { Timeline } from "./Timeline.tsx";
import "./wall.css";

export function Wall() {
  const w = wallWords();
  const crew = useMemo(() => new Crew(), []);
  useLayoutEffect(() => crew.start(), [crew]);
  useLayoutEffect(() => {
    addEventListener("keydown", leaveOnEscape);
    return () => removeEventListener("keydown", leaveOnEscape);
  }, []);
  const agents = crew.agents.value;
  if (!agents.length) {
    return catalog.loaded.value ? (
      <Screen title={w.nobody}>
        <p>{w.nobodyHelp}</p>
        <MachineFilter />
        <Missing members={absent.value} />
        <a class="button primary" {...linkTo("/board")}>
          {words().allSessions}
        </a>
      </Screen>
    ) : null;
  }
  const inReach = agents.filter(({ lost }) => !lost.value);
  return (
    <main class="wall" tabIndex={-1}>
      <Toolbar crew={crew} />
      <Missing members={absent.value} />
      <div class="wall-body">
        <Panes agents={agents} />
        {showFiles.value && inReach.length > 0 && <TeamTree agents={inReach} />}
        {showTimeline.value && inReach.length > 0 && <Timeline agents={inReach} />}
      </div>
    </main>
  );
}

/** Unless the key has another job: in a game, a dialog, a request card, a text field or a popover. */
function leaveOnEscape(event: KeyboardEvent): void {
  if (event.key !== "Escape" || event.defaultPrevented || event.repeat || event.isComposing) return;
  const busy = (event.target as Element).closest(".request, textarea, [aria-describedby]");
  if (!busy && !document.querySelector("dialog[open]")) toggleView("wall");
}

function Toolbar({ crew }: { crew: Crew }) {
  const w = wallWords();
  const agents = crew.agents.value;
  const waiting = agents.filter(({ state }) => state.value === "needs_you");
  const presses = useRef(0);
  return (
    <div class="wall-bar row">
      <h1>{w.wall}</h1>
      <span class="aside">{w.active(agents.filter(({ lost }) => !lost.value).length)}</span>
      <MachineFilter />
      {crew.leftOut.value > 0 && (
        <a class="chip" data-tone="info" {...linkTo("/board")}>
          {w.leftOut(crew.leftOut.value)}
        </a>
      )}
      {waiting.length > 0 && (
        <button
          type="button"
          class="chip filled"
          data-tone="warn"
          onClick={() => waiting[presses.current++ % waiting.length]?.visit()}
        >
          <Icon name="alert" />
          {w.needYou(waiting.length)}
        </button>
      )}
      <span class="push" />
      <Choice label={w.layout} options={LAYOUTS} chosen={layout} draw={(one) => w.layouts[one]} />
      <span class="row">
        <span class="aside" aria-hidden="true">
          {w.replies}
        </span>
        <Choice label={w.replies} options={PLACEMENTS} chosen={placement} draw={(one) => w.placements[one]} />
      </span>
      <span class="row">
        <Switch on={showFiles} label={w.files} />
        <Switch on={showTimeline} label={w.timeline} />
      </span>
    </div>
  );
}

function Panes({ agents }: { agents: readonly Agent[] }) {
  const open = agents.filter(({ quiet }) => !quiet.value);
  const resting = agents.filter(({ quiet }) => quiet.value);
  return (
    <div class="wall-agents">
      {open.length > 0 && (
        <div class="wall-panes" data-layout={layout.value} style={{ "--columns": Math.ceil(Math.sqrt(open.length)) }}>
          {open.map((agent) => (
            <AgentPane key={agent.id} agent={agent} />
          ))}
        </div>
      )}
      {resting.length > 0 && (
        <div class="wall-strips">
          {resting.map((agent) => (
            <AgentStrip key={agent.id} agent={agent} />
          ))}
        </div>
      )}
    </div>
  );
}
