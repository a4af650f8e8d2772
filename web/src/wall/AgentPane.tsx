import { useLayoutEffect, useRef } from "preact/hooks";
import { Host } from "../fleet/parts.tsx";
import { RequestCard } from "../requests/RequestCard.tsx";
import { linkTo, sessionPath } from "../state/route.ts";
import { showTail } from "../state/settings.ts";
import { agentColour } from "../ui/agentColour.ts";
import { Icon } from "../ui/Icon.tsx";
import { Owner } from "../ui/Scroller.tsx";
import { words } from "../words/index.ts";
import { wallWords } from "../words/wall.ts";
import type { Agent } from "./agent.ts";
import { Dot } from "./Dot.tsx";
import { ContextGauge, Doing, Scoreboard, Tier } from "./readouts.tsx";
import { Dock, Stage } from "./Stage.tsx";
import "./agent-pane.css";

export function AgentPane({ agent }: { agent: Agent }) {
  const pane = useRef<HTMLElement>(null);
  useLayoutEffect(
    () =>
      agent.called.subscribe((called) => {
        if (!called) return;
        agent.called.value = false;
        pane.current?.focus({ preventScroll: true });
        pane.current?.scrollIntoView({ block: "nearest" });
      }),
    [agent],
  );
  const needsYou = agent.state.value === "needs_you";
  return (
    <article
      ref={pane}
      class={needsYou ? "agent-pane wanted" : "agent-pane"}
      style={{ "--agent": agentColour(agent.id) }}
      data-asks={agent.asks.value || undefined}
      data-tail={showTail.value || undefined}
      aria-label={agent.name.value}
      tabIndex={-1}
    >
      <div class="walled">
        <div class="agent-head row">
          <Name agent={agent} />
          {needsYou && (
            <span class="chip filled needs-tag" data-tone="warn">
              {words().state.needs_you}
            </span>
          )}
          <Tier agent={agent} />
        </div>
        <div class="agent-line row">
          <Doing agent={agent} />
          <ContextGauge agent={agent} />
        </div>
        <Request agent={agent} />
        <Owner.Provider value={agent.name.value}>
          <Stage agent={agent} />
        </Owner.Provider>
        <div class="agent-foot row">
          <Dock agent={agent} />
          <Scoreboard agent={agent} />
        </div>
      </div>
    </article>
  );
}

function Request({ agent }: { agent: Agent }) {
  return (
    <div class="agent-request">
      <RequestCard session={agent.session.value} brief />
    </div>
  );
}

export function AgentStrip({ agent }: { agent: Agent }) {
  const { expand } = wallWords();
  return (
    <article class="agent-strip row" style={{ "--agent": agentColour(agent.id) }} aria-label={agent.name.value}>
      <Name agent={agent} />
      <Doing agent={agent} />
      <Tier agent={agent} />
      {!agent.lost.value && (
        <button type="button" class="button" title={expand} aria-label={expand} onClick={() => agent.visit()}>
          <Icon name="back" />
        </button>
      )}
    </article>
  );
}

function Name({ agent }: { agent: Agent }) {
  const w = wallWords();
  const { project, host, collisions } = agent.place.value;
  const where = [project?.name, project?.worktree, agent.session.peek().source_label].filter(Boolean).join(" · ");
  return (
    <>
      <Dot id={agent.id} sign={agent.number} />
      <h2 class="ellipsis">
        <a {...linkTo(sessionPath(agent.id))} title={`${agent.title.value}\n${where}`}>
          {agent.title.value}
        </a>
      </h2>
      <Host of={{ host }} />
      <span class="aside ellipsis where">{where}</span>
      {collisions.length > 0 && (
        <span class="chip collides" data-tone="danger" title={collisions.map(({ path }) => path).join("\n")}>
          <Icon name="broken" />
          <span>{w.collision}</span>
        </span>
      )}
    </>
  );
}
