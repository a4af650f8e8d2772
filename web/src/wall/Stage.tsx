import { Console } from "../console/Console.tsx";
import { Chat, Talk } from "../conversation/Chat.tsx";
import { Editor } from "../editor/Editor.tsx";
import { showTail } from "../state/settings.ts";
import { Bubble } from "../tail/Bubble.tsx";
import { companionOf } from "../tail/companion.ts";
import { Pastime } from "../tail/Pastime.tsx";
import { Tail } from "../tail/Tail.tsx";
import { agentColour } from "../ui/agentColour.ts";
import { Icon } from "../ui/Icon.tsx";
import { wallWords } from "../words/wall.ts";
import { type Agent, VIEWS } from "./agent.ts";
import { layout, placement } from "./choices.ts";
import { Caption } from "./readouts.tsx";

const ICONS = { editor: "edit", console: "command", chat: "chat" } as const;

const viewOf = (agent: Agent) => (layout.value === "split" && !agent.pinned.value ? "split" : agent.view.value);

/** The editor stays laid out under the other views, so that it is ready when the stage comes back to it. */
export function Stage({ agent }: { agent: Agent }) {
  const { feed } = agent;
  const pinned = agent.pinned.value;
  const view = viewOf(agent);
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

export function Dock({ agent }: { agent: Agent }) {
  const w = wallWords();
  const pinned = agent.pinned.value;
  const staged = viewOf(agent);
  const showing = staged === "split" ? ["editor", "console"] : [staged];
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
