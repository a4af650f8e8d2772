import { useState } from "preact/hooks";
import { api, messageOf } from "../api/client.ts";
import type { HideAfter, Session } from "../api/types.ts";
import { isAway } from "../fleet/members.ts";
import { catalog } from "../state/catalog.ts";
import { Icon } from "../ui/Icon.tsx";
import { Pick } from "../ui/Pick.tsx";
import { boardWords } from "../words/board.ts";
import { words } from "../words/index.ts";
import { exact } from "../words/numbers.ts";
import { hideAfter } from "./archive.ts";
import { LOOKS, STANDINGS, type Standing, standingOf } from "./standing.ts";

const HIDE_AFTER: HideAfter[] = ["1d", "3d", "7d", "never"];
const MARKS_AT_ONCE = 250;

interface CountsProps {
  sessions: Session[];
  chosen: string;
  choose: (standing: string) => void;
}

/** Each count is also the filter for its state. */
export function Counts({ sessions, chosen, choose }: CountsProps) {
  const counts = new Map<Standing, number>([
    ["needs_you", 0],
    ["working", 0],
  ]);
  for (const standing of sessions.map(standingOf)) counts.set(standing, (counts.get(standing) ?? 0) + 1);
  const names = { ...words().state, rebooted: words().doing.rebooted, ...boardWords().counted };
  return (
    <div class="state-counts">
      {STANDINGS.filter((standing) => counts.has(standing) || standing === chosen).map((standing) => (
        <button
          key={standing}
          type="button"
          class="row"
          data-standing={standing}
          data-tone={counts.get(standing) ? LOOKS[standing].tone : "plain"}
          aria-pressed={standing === chosen}
          onClick={() => choose(standing === chosen ? "" : standing)}
        >
          <Icon name={LOOKS[standing].icon} />
          <strong>{exact(counts.get(standing) ?? 0)}</strong> <span class="ellipsis">{names[standing]}</span>
        </button>
      ))}
    </div>
  );
}

/** The two things that the board saves on the server. */
export function Keeping({ sessions }: { sessions: Session[] }) {
  const b = boardWords();
  const [problem, setProblem] = useState("");
  const attempt = (work: Promise<void>) =>
    work.then(
      () => setProblem(""),
      (error) => setProblem(messageOf(error)),
    );
  const unseen = sessions.filter((session) => session.unseen && !isAway(session)).map(({ id }) => id);
  const markAll = async () => {
    for (let from = 0; from < unseen.length; from += MARKS_AT_ONCE) {
      await api.markSeen(unseen.slice(from, from + MARKS_AT_ONCE));
    }
  };
  const hide = async (hide_after: HideAfter) => {
    await api.setBoard({ hide_after });
    const info = catalog.info.peek();
    catalog.info.value = info && { ...info, hide_after };
  };
  return (
    <>
      <Pick
        label={b.hideLabel}
        options={HIDE_AFTER.map((one) => [one, b.hideAfter[one]] as const)}
        value={hideAfter.value ?? ""}
        choose={(value) => attempt(hide(value as HideAfter))}
      />
      <button type="button" class="button mark-all" disabled={!unseen.length} onClick={() => attempt(markAll())}>
        <Icon name="check" />
        {b.markAll}
      </button>
      {problem && (
        <p class="problem toned" data-tone="danger" role="alert">
          {problem}
        </p>
      )}
    </>
  );
}
