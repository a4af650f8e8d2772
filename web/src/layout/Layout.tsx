import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Console } from "../console/Console.tsx";
import { Chat } from "../conversation/Chat.tsx";
import { Editor } from "../editor/Editor.tsx";
import type { Feed } from "../state/feed.ts";
import { Corner } from "../tail/Corner.tsx";
import { Tree } from "../tree/Tree.tsx";
import { Icon } from "../ui/Icon.tsx";
import { shellWords } from "../words/shell.ts";
import { bottomOpen, chatDock, isOpen, roomForPanes, shares, toggle, toggleBottom } from "./arrangement.ts";
import { BarControls, Strip, Tabs } from "./controls.tsx";
import { PaneControls, type PaneName } from "./Pane.tsx";
import { Skeleton } from "./Skeleton.tsx";
import { Splitter } from "./Splitter.tsx";
import { Stage } from "./stage.ts";
import "./layout.css";

const VIEWS = { tree: Tree, editor: Editor, console: Console, chat: Chat };
const NAMES = ["tree", "editor", "console", "chat"] as const;
const RAISED_PERCENT = 62;

/** A session's four panes: in a grid where there is room, and as tabs where there is not. */
export function Layout({ feed }: { feed: Feed }) {
  const stage = useMemo(() => new Stage(feed), [feed]);
  useLayoutEffect(() => stage.start(), [stage]);
  const controls = useMemo(() => (name: PaneName) => <BarControls name={name} feed={feed} />, [feed]);
  const dock = chatDock.value;
  const raised = stage.raised.value && isOpen("console");
  const { percent, usual } = shares.bottom;
  const chatBorrows = dock === "below" && isOpen("chat") && stage.editorIdle.value && percent.value === usual;
  const bottom = Math.max(percent.value, raised || chatBorrows ? RAISED_PERCENT : 0);
  const bottomShows = isOpen("console") || (dock === "below" && isOpen("chat"));
  const sizes = {
    "--tree": isOpen("tree") ? `max(12rem, ${shares.tree.percent.value}%)` : "var(--strip)",
    "--chat": isOpen("chat") ? `max(var(--least-chat), ${shares[dock].percent.value}%)` : "var(--strip)",
    "--bottom": bottomShows ? `${bottom}%` : "var(--strip)",
  };
  return (
    <PaneControls.Provider value={controls}>
      {!roomForPanes.value && <Tabs feed={feed} stage={stage} />}
      <div
        class="layout"
        data-dock={roomForPanes.value ? dock : "tabs"}
        data-console={raised ? "raised" : isOpen("console") ? "docked" : "strip"}
        style={sizes}
      >
        {NAMES.filter((name) => roomForPanes.value || isOpen(name)).map((name) => (
          <Slot key={name} name={name} feed={feed} stage={stage} />
        ))}
      </div>
    </PaneControls.Provider>
  );
}

/** Whether a collapsed pane is a strip beside its neighbour, and not below it. */
function standsUpright(name: PaneName): boolean {
  if (name === "tree") return true;
  if (chatDock.value === "right") return name === "chat";
  return bottomOpen.value && isOpen(name === "chat" ? "console" : "chat");
}

function Slot({ name, feed, stage }: { name: PaneName; feed: Feed; stage: Stage }) {
  const open = isOpen(name);
  const active = stage.active.value === name;
  const View = VIEWS[name];
  const view = useMemo(() => <View feed={feed} />, [View, feed]);
  const element = useFocusKept(open);
  return (
    <div ref={element} class={`pane pane-${name}`} data-active={active || undefined}>
      {open ? view : <Strip name={name} feed={feed} stage={stage} upright={standsUpright(name)} />}
      {open && name === "editor" && <Corner feed={feed} />}
      {open && <Skeleton feed={feed} />}
      {open && active && roomForPanes.value && (
        <span class="active-mark active-tag row">
          <Icon name="dot" />
          {shellWords().active}
        </span>
      )}
      {open && roomForPanes.value && <Splitters name={name} stage={stage} />}
    </div>
  );
}

function Splitters({ name, stage }: { name: PaneName; stage: Stage }) {
  const { pane } = shellWords();
  const dock = chatDock.value;
  const collapse = () => toggle(name);
  const inBottom = name === "console" || (name === "chat" && dock === "below");
  return (
    <>
      {name === "tree" && <Splitter pane={pane.tree} edge="right" share={shares.tree} collapse={collapse} />}
      {name === "chat" && (dock === "right" || isOpen("console")) && (
        <Splitter pane={pane.chat} edge="left" share={shares[dock]} collapse={collapse} />
      )}
      {inBottom && (
        <Splitter
          pane={name === "chat" ? shellWords().bottomArea : pane.console}
          edge="top"
          share={shares.bottom}
          collapse={toggleBottom}
          onResize={() => stage.stepBack()}
        />
      )}
    </>
  );
}

/** What had the focus goes when its pane collapses or opens. The pane's own button takes it over. */
function useFocusKept(open: boolean) {
  const element = useRef<HTMLDivElement>(null);
  const hadFocus = element.current?.contains(document.activeElement);
  useLayoutEffect(() => {
    if (hadFocus) element.current?.querySelector<HTMLElement>(".pane-toggle")?.focus();
  }, [open]);
  return element;
}
