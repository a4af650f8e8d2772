import { useState } from "preact/hooks";
import type { CallAction } from "../api/types.ts";
import type { Feed } from "../state/feed.ts";
import { LineCounts } from "../ui/badges.tsx";
import { words } from "../words/index.ts";
import { paneWords } from "../words/panes.ts";
import { drawEntry } from "./drawEntry.tsx";
import type { Work } from "./groups.ts";
import { jobStanding, stepStanding } from "./outcome.tsx";
import { changesMade } from "./StepRow.tsx";

const FEWEST_TO_FOLD = 3;

function toneOf(work: Work, feed: Feed) {
  if (work.kind === "step") return stepStanding(work, feed).tone;
  return work.kind === "job" ? jobStanding(work, feed).tone : "plain";
}

/** The newest group is open. A folded one still shows what failed, what is under way, and its subagents. */
export function WorkGroup({ feed, work, newest }: { feed: Feed; work: Work[]; newest: boolean }) {
  const [chosen, choose] = useState<boolean | null>(null);
  const folds = work.length >= FEWEST_TO_FOLD;
  const open = !folds || (chosen ?? newest);
  const standsOut = (one: Work) =>
    toneOf(one, feed) !== "plain" || (one.kind === "step" && one.head.action === "subagent");
  return (
    <div class={folds ? "group folds" : "group"}>
      {folds && (
        <button type="button" class="group-line row" aria-expanded={open} onClick={() => choose(!open)}>
          <Tally feed={feed} work={work} />
        </button>
      )}
      {/* A group in which someone opened a line does not fold under their eyes. */}
      <div class="group-work" onClickCapture={() => choose(open)}>
        {(open ? work : work.filter(standsOut)).map((one) => (
          <div key={one.id}>{drawEntry(one, feed)}</div>
        ))}
      </div>
    </div>
  );
}

function Tally({ feed, work }: { feed: Feed; work: Work[] }) {
  const p = paneWords();
  const steps = work.filter((one) => one.kind === "step");
  const thoughts = work.filter(({ kind }) => kind === "thinking").length;
  const failed = work.filter((one) => toneOf(one, feed) === "danger").length;
  const kinds = new Map<CallAction, number>();
  for (const { head } of steps) kinds.set(head.action, (kinds.get(head.action) ?? 0) + 1);
  const counts = [steps.length > 0 && p.calls(steps.length), thoughts > 0 && p.thoughts(thoughts)].filter(Boolean);
  return (
    <>
      <span class="twist" aria-hidden="true" />
      <span class="tally">{counts.join(", ") || words().todos}</span>
      <span class="gist ellipsis">{[...kinds].map(([action, n]) => `${words().action[action]} ${n}`).join(" · ")}</span>
      <LineCounts changes={steps.flatMap(changesMade)} />
      {failed > 0 && (
        <span class="outcome push" data-tone="danger">
          {p.failed(failed)}
        </span>
      )}
    </>
  );
}
