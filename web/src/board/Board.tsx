import { useSignal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import type { Session } from "../api/types.ts";
import { Digest } from "../digest/Digest.tsx";
import { absent, chooseMachine, machine, onMachine } from "../fleet/machine.ts";
import { keyOn, withHost } from "../fleet/members.ts";
import { MachineFilter, Missing } from "../fleet/parts.tsx";
import { SkeletonLines } from "../layout/Skeleton.tsx";
import { matching } from "../picker/lines.ts";
import { catalog } from "../state/catalog.ts";
import { roughlyNow } from "../state/clock.ts";
import { matches } from "../state/settings.ts";
import { Choice } from "../ui/Choice.tsx";
import { Icon } from "../ui/Icon.tsx";
import { IndexingProgress } from "../ui/IndexingProgress.tsx";
import { moveFocus } from "../ui/keys.ts";
import { Pick } from "../ui/Pick.tsx";
import { boardWords } from "../words/board.ts";
import { words } from "../words/index.ts";
import { archive, boardSessions, hideAfter } from "./archive.ts";
import { Cards } from "./Cards.tsx";
import { Counts, Keeping } from "./controls.tsx";
import { standingOf } from "./standing.ts";
import "./board.css";

const roomForBoth = matches("(min-width: 72rem)");
const PARTS = ["cards", "digest"] as const;
const NO_FILTER = { text: "", source: "", project: "", standing: "" };

export function Board() {
  const b = boardWords();
  const part = useSignal<(typeof PARTS)[number] | null>("cards");
  const both = roomForBoth.value;
  useEffect(() => archive.start(), []);
  return (
    <div class="board">
      {!both && <Choice label={b.board} options={PARTS} chosen={part} draw={(one) => b.part[one]} />}
      {(both || part.value === "cards") && <Agents />}
      {(both || part.value === "digest") && <Digest withFilter={!both} />}
    </div>
  );
}

export function BoardPage() {
  return (
    <main class="board-page" tabIndex={-1}>
      <h1 class="unseen">{boardWords().board}</h1>
      <Board />
    </main>
  );
}

function named(sessions: Session[], all: string, entry: (session: Session) => [string, string] | null) {
  const names = new Map(sessions.map(entry).filter((one) => one !== null));
  return [["", all] as const, ...[...names].sort((a, b) => a[1].localeCompare(b[1]))];
}

function projectOf(session: Session): [string, string] | null {
  const { project } = session;
  return project && [keyOn(session, project.ref), withHost(project.name, session)];
}

function Agents() {
  const [t, b] = [words(), boardWords()];
  const [filter, setFilter] = useState(NO_FILTER);
  const [unfolded, setUnfolded] = useState(false);
  const set = (key: keyof typeof filter) => (value: string) => setFilter((now) => ({ ...now, [key]: value }));
  const all = boardSessions(roughlyNow.value);
  const counted = matching(all.filter(onMachine), filter.text, t.state).filter(
    (session) =>
      (!filter.source || session.source === filter.source) &&
      (!filter.project || projectOf(session)?.[0] === filter.project),
  );
  const shown = filter.standing ? counted.filter((session) => standingOf(session) === filter.standing) : counted;
  const filtering = Object.values(filter).some(Boolean) || machine.value !== "";
  const clear = () => {
    setFilter(NO_FILTER);
    chooseMachine("");
  };
  const loading = !catalog.loaded.value || (catalog.unloaded.value > 0 && !archive.complete.value);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the field and the links in it
    <div class="agents" onKeyDown={(event) => (event.target as Element).matches("input, a") && moveFocus(event)}>
      <Counts sessions={counted} chosen={filter.standing} choose={set("standing")} />
      <div class={unfolded ? "board-tools unfolded" : "board-tools"}>
        <label class="filter field row">
          <Icon name="search" />
          <input
            type="search"
            aria-label={b.filter}
            placeholder={b.filter}
            spellcheck={false}
            value={filter.text}
            onInput={(event) => set("text")(event.currentTarget.value)}
          />
        </label>
        <button type="button" class="button to-options" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
          <Icon name="settings" />
          {b.options}
        </button>
        <MachineFilter />
        <Pick
          label={b.agent}
          options={named(all, b.allAgents, ({ source, source_label }) => [source, source_label])}
          value={filter.source}
          choose={set("source")}
        />
        <Pick
          label={b.project}
          options={named(all, b.allProjects, projectOf)}
          value={filter.project}
          choose={set("project")}
        />
        <Keeping sessions={all} />
      </div>
      <Missing members={absent.value} />
      <Cards sessions={shown} choices={JSON.stringify([filter, hideAfter.value, machine.value])} />
      {loading && !shown.length && <SkeletonLines />}
      {!loading && !shown.length && <p class="nothing">{filtering ? t.noMatch : b.allHidden}</p>}
      <footer class="row aside">
        {loading ? b.loadingOlder : filtering ? t.matchCount(shown.length, all.length) : t.sessionCount(all.length)}
        {filtering && (
          <button type="button" class="button" onClick={clear}>
            {b.clear}
          </button>
        )}
      </footer>
      <IndexingProgress />
    </div>
  );
}
