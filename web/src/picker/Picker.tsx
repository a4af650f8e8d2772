import { useEffect, useRef, useState } from "preact/hooks";
import { Rain } from "../effects/Rain.tsx";
import { absent, machine, machineSessions } from "../fleet/machine.ts";
import { isUnreachable } from "../fleet/members.ts";
import { MachineFilter, Missing } from "../fleet/parts.tsx";
import { pickerOpen, roomForPanes } from "../layout/arrangement.ts";
import { SkeletonLines } from "../layout/Skeleton.tsx";
import { CommandButton } from "../shell/commands.tsx";
import { catalog } from "../state/catalog.ts";
import { showEmpty } from "../state/settings.ts";
import { Icon } from "../ui/Icon.tsx";
import { IndexingProgress } from "../ui/IndexingProgress.tsx";
import { moveFocus } from "../ui/keys.ts";
import { Switch } from "../ui/Switch.tsx";
import { usePointing } from "../ui/usePointing.ts";
import { words } from "../words/index.ts";
import { type Line, matching, toLines } from "./lines.ts";
import { SessionRow, SubagentRow } from "./rows.tsx";
import "./picker.css";
import "./rail.css";

const FIRST_ROWS = 50;
const NEAR_END_PX = 600;

export function Picker({ open }: { open: string | null }) {
  const t = words();
  const [typed, setFilter] = useState("");
  const rail = roomForPanes.value && !pickerOpen.value;
  const filter = rail ? "" : typed;
  const [shown, setShown] = useState(FIRST_ROWS);
  const [unfolded, setUnfolded] = useState<string | null>(null);
  const [pointing, pointerEvents] = usePointing();
  const filtering = filter.trim() !== "" || machine.value !== "";
  const total = catalog.total.value;
  const wanted = filtering ? total : shown * 2;
  useEffect(() => catalog.want(wanted), [wanted]);
  const list = useOpenRowInView(open);

  const sessions = matching(machineSessions.value, filter, t.state);
  // Under the pointer, rows keep their places and only their words change. The reader's own choices still apply.
  const choices = [filter, machine.value, shown, open, unfolded, showEmpty.value, catalog.loaded.value].join("\n");
  const held = useRef({ choices, lines: [] as Line[] });
  if (!pointing || held.current.choices !== choices || !held.current.lines.length) {
    held.current = { choices, lines: toLines(sessions, shown, open, unfolded) };
  }
  const more = shown < (filtering ? sessions.length : total);
  const showMore = () => more && shown <= sessions.length && setShown(shown * 2);
  const loading = !catalog.loaded.value || (filtering && catalog.unloaded.value > 0);

  return (
    <nav class={rail ? "picker rail" : "picker"} aria-label={t.sessions} onKeyDown={moveFocus}>
      <div class="picker-head row">
        <label class="filter field row">
          <Icon name="search" />
          <input
            type="search"
            aria-label={t.filter}
            placeholder={t.filter}
            spellcheck={false}
            onInput={(event) => {
              setFilter(event.currentTarget.value);
              setShown(FIRST_ROWS);
            }}
          />
        </label>
        {roomForPanes.value && <CommandButton name="picker" icon="sidebar" />}
      </div>
      <MachineFilter />
      {!rail && <Missing members={absent.value} />}
      <div
        ref={list}
        class="picker-list"
        {...pointerEvents}
        onScroll={({ currentTarget: list }) => {
          if (list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END_PX) showMore();
        }}
      >
        {held.current.lines.map((line) => drawLine(line, open, setUnfolded))}
        {loading && <SkeletonLines />}
        {!loading && filtering && !sessions.length && <p class="nothing">{t.noMatch}</p>}
        {more && (
          <button type="button" class="button show-more" onClick={showMore}>
            {t.showMore}
          </button>
        )}
        <Rain />
      </div>
      <IndexingProgress />
      <footer class="row aside">
        {filtering ? t.matchCount(sessions.length, total) : t.sessionCount(total)}
        <span class="push" />
        <Switch on={showEmpty} label={t.showEmpty} />
      </footer>
    </nav>
  );
}

function drawLine(line: Line, open: string | null, unfold: (parent: string) => void) {
  const { key } = line;
  const byId = catalog.byId.value;
  switch (line.kind) {
    case "group":
      return (
        <h2 key={key} class="label row toned" data-tone={line.group === "needs_you" ? "warn" : "plain"}>
          {words().group[line.group]}
          {line.group !== "rest" && <span>{line.count}</span>}
        </h2>
      );
    case "session":
      return <SessionRow key={key} session={byId.get(key) ?? line.session} open={key === open} />;
    case "subagent": {
      const parent = byId.get(line.parent);
      const subagent = parent?.subagents.find(({ id }) => id === key) ?? line.subagent;
      const state = parent && isUnreachable(parent) ? "unreachable" : subagent.state;
      return <SubagentRow key={key} subagent={subagent} state={state} open={key === open} />;
    }
    case "more":
      return (
        <button key={key} type="button" class="subagent-row aside" onClick={() => unfold(line.parent)}>
          {words().moreSubagents(line.count)}
        </button>
      );
  }
}

function useOpenRowInView(open: string | null) {
  const list = useRef<HTMLDivElement>(null);
  const loaded = catalog.loaded.value;
  useEffect(() => {
    // Not scrollIntoView, which would also move the place where Tab starts.
    const row = list.current?.querySelector<HTMLElement>("[aria-current]");
    if (!list.current || !row) return;
    const below = row.getBoundingClientRect().bottom - list.current.getBoundingClientRect().bottom;
    const above = row.getBoundingClientRect().top - list.current.getBoundingClientRect().top;
    list.current.scrollTop += above < 0 ? above : Math.max(below, 0);
  }, [open, loaded]);
  return list;
}
