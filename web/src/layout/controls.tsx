import { FollowBadge } from "../editor/FollowBadge.tsx";
import { ReplayButton } from "../replay/ReplayButton.tsx";
import { CommandButton, hint } from "../shell/commands.tsx";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { Icon, type IconName } from "../ui/Icon.tsx";
import { shellWords } from "../words/shell.ts";
import { chatDock, consoleEmpty, roomForPanes, tab, toggle } from "./arrangement.ts";
import type { PaneName } from "./Pane.tsx";
import type { Stage } from "./stage.ts";

const ICONS: Record<PaneName, IconName> = { chat: "chat", editor: "edit", console: "command", tree: "folder" };
const COMMANDS = { tree: "tree", console: "bottom", chat: "chat", editor: null } as const;

interface Props {
  name: PaneName;
  feed: Feed;
  stage: Stage;
}

export function BarControls({ name, feed }: Omit<Props, "stage">) {
  const t = shellWords();
  const command = COMMANDS[name];
  const following = name === "editor" && (
    <>
      <ReplayButton feed={feed} />
      <FollowBadge feed={feed} />
    </>
  );
  if (!roomForPanes.value) return <div class="pane-controls row">{following}</div>;
  return (
    <div class="pane-controls row">
      {following}
      {name === "chat" && <CommandButton name="dock" icon={chatDock.value === "right" ? "dockBelow" : "dockRight"} />}
      {command && (
        <button
          type="button"
          class="button pane-toggle"
          aria-label={t.collapse(t.pane[name])}
          title={hint(command, t.collapse(t.pane[name]))}
          onClick={() => toggle(name)}
        >
          <Icon name="collapse" />
        </button>
      )}
    </div>
  );
}

/** A collapsed pane. */
export function Strip({ upright, ...props }: Props & { upright: boolean }) {
  const t = shellWords();
  const { name } = props;
  const command = COMMANDS[name];
  return (
    <button
      type="button"
      class={`strip pane-toggle row${upright ? " upright" : ""}`}
      aria-expanded={false}
      title={command ? hint(command, t.expand(t.pane[name])) : undefined}
      onClick={() => toggle(name)}
    >
      <Icon name={ICONS[name]} />
      <span class="label">{t.pane[name]}</span>
      <Badge {...props} />
      <Doing {...props} />
    </button>
  );
}

export function Tabs({ feed, stage }: Omit<Props, "name">) {
  const t = shellWords();
  return (
    <nav class="pane-tabs" aria-label={t.panes}>
      {(Object.keys(ICONS) as PaneName[]).map((name) => (
        <button
          key={name}
          type="button"
          class="row"
          aria-pressed={tab.value === name}
          onClick={() => {
            tab.value = name;
          }}
        >
          {stage.active.value === name ? (
            <span class="active-mark row">
              <Icon name="dot" />
              <span class="unseen">{t.active}</span>
            </span>
          ) : (
            <Icon name={ICONS[name]} />
          )}
          {t.pane[name]}
          <Badge name={name} feed={feed} stage={stage} />
        </button>
      ))}
    </nav>
  );
}

/** What a pane that is out of sight holds, or has missed. */
function Badge({ name, feed, stage }: Props) {
  const t = shellWords();
  if (name === "editor") return null;
  const [count, say, tone] = (
    {
      tree: [focusOf(feed).touched.value.length, t.touched, "plain"],
      console: [stage.failures.value, t.failed, "danger"],
      chat: [stage.unread.value, t.unread, "info"],
    } as const
  )[name];
  if (!count) return null;
  return (
    <span class="badge" data-tone={tone} role="img" aria-label={say(count)} title={say(count)}>
      {name === "console" && <Icon name="cross" />}
      {count > 99 ? "99+" : count}
    </span>
  );
}

function Doing({ name, feed, stage }: Props) {
  const t = shellWords();
  if (name === "console" && consoleEmpty.value) return <span class="aside">{t.noCommands}</span>;
  if (stage.active.value !== name) return null;
  const thinking = feed.session.value?.activity === "thinking";
  return (
    <span class="active-mark row">
      <Icon name={thinking ? "thinking" : "dot"} />
      {name === "console" ? t.running : thinking ? t.thinking : t.active}
    </span>
  );
}
