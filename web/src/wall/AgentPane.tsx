import { useLayoutEffect, useRef } from "preact/hooks";
import { Console } from "../console/Console.tsx";
import { Chat, Talk } from "../conversation/Chat.tsx";
import { Editor } from "../editor/Editor.tsx";
import { Host } from "../fleet/parts.tsx";
import { RequestCard } from "../requests/RequestCard.tsx";
import { linkTo, sessionPath } from "../state/route.ts";
import { showTail } from "../state/settings.ts";
import { Bubble } from "../tail/Bubble.tsx";
import { companionOf } from "../tail/companion.ts";
import { Pastime } from "../tail/Pastime.tsx";
import { Tail } from "../tail/Tail.tsx";
import { agentColour } from "../ui/agentColour.ts";
import { Icon } from "../ui/Icon.tsx";
import { Owner } from "../ui/Scroller.tsx";
import { words } from "../words/index.ts";
import { wallWords } from "../words/wall.ts";
import { type Agent, VIEWS } from "./agent.ts";
import { layout, placement } from "./choices.ts";
import { Dot } from "./Dot.tsx";
import { Caption, ContextGauge, Doing, Scoreboard, Tier } from "./readouts.tsx";
import "./agent-pane.css";

const ICONS = { editor: "edit", console: "command", chat: "chat" } as const;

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

/** The editor stays laid out under the other views, so that it is ready when the stage comes back to it. */
function Stage({ agent }: { agent: Agent }) {
  const { feed } = agent;
  const pinned = agent.pinned.value;
  const view = layout.value === "split" && !pinned ? "split" : agent.view.value;
  const hold = () => agent.focus.pause();
  const covered = view === "console" || view === "chat";
  const replies = view === "chat" ? null : placement.value;
  const tail = showTail.value && companionOf(feed);
  return (
    <>
      {tail && <Tail tail={tail} />}
      {tail && <Bubble tail={tail} />}
      <div class="agent-floor">
        <div
          class="agent-stage"
          onWheel={hold}
          onPointerDown={hold}
          onFocusIn={hold}
          data-view={view}
          data-replies={replies}
        >
          <div class="walled staged staged-editor" inert={covered}>
            <Editor feed={feed} covered={covered} />
          </div>
          {(view === "console" || view === "split") && (
            <div class="walled staged staged-console">
              <Console feed={feed} withReplies={replies === "console"} />
            </div>
          )}
          {view === "chat" && (
            <div class="walled staged staged-chat">
              <Chat feed={feed} />
            </div>
          )}
          {replies === "side" && (
            <div class="walled staged staged-side chat-view">
              <Talk feed={feed} wordsOnly />
            </div>
          )}
        </div>
        {tail && <Pastime tail={tail} colour={agentColour(agent.id)} pinned={pinned !== null} />}
      </div>
      {replies === "captions" && <Caption agent={agent} />}
    </>
  );
}

function Dock({ agent }: { agent: Agent }) {
  const w = wallWords();
  const pinned = agent.pinned.value;
  const showing = layout.value === "split" && !pinned ? ["editor", "console"] : [agent.view.value];
  return (
    // biome-ignore lint/a11y/useSemanticElements: these are buttons, not a form's fields
    <div class="dock row" role="group" aria-label={w.dock}>
      <button
        type="button"
        class="label"
        title={w.followHelp}
        aria-pressed={!pinned && !agent.reading.value}
        onClick={() => agent.release()}
      >
        {w.follow}
      </button>
      {VIEWS.map((view) => (
        <button
          key={view}
          type="button"
          title={w.pinHelp(w.views[view])}
          aria-label={w.views[view]}
          aria-pressed={pinned === view}
          data-showing={showing.includes(view) || undefined}
          onClick={() => {
            if (pinned === view) agent.release();
            else agent.pinned.value = view;
          }}
        >
          <Icon name={ICONS[view]} />
          {pinned === view && <Icon name="pin" />}
        </button>
      ))}
    </div>
  );
}
