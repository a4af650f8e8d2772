import type { Job } from "../api/types.ts";
import { argumentText, changesOf, type Step } from "../state/events.ts";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { linkTo, sessionPath } from "../state/route.ts";
import { LineCounts } from "../ui/badges.tsx";
import { Diff } from "../ui/Diff.tsx";
import { Icon } from "../ui/Icon.tsx";
import { inOrder } from "../ui/inOrder.ts";
import { Markdown } from "../ui/Markdown.tsx";
import { Terminal } from "../ui/Terminal.tsx";
import { words } from "../words/index.ts";
import { paneWords } from "../words/panes.ts";
import { relativeTo } from "../words/phrases.ts";
import { Fold } from "./Fold.tsx";
import { jobStanding, Outcome, stepStanding } from "./outcome.tsx";
import { useWhole } from "./whole.tsx";

/** What a step is known to have changed. */
export const changesMade = (step: Step) => (step.result?.outcome === "ok" ? changesOf(step) : []);

export function StepRow({ feed, ...step }: Step & { feed: Feed }) {
  const { action, tool, target } = step.head;
  const standing = stepStanding(step, feed);
  const line = (
    <>
      <Icon name={action} />
      <span class="verb ellipsis">{action === "other" ? tool : words().action[action]}</span>
      <span class="target ellipsis">{inOrder(relativeTo(feed.cwd.value, target))}</span>
      <span class="push" />
      <Outcome feed={feed} {...standing} />
    </>
  );
  const beside = (
    <>
      <EditLink feed={feed} step={step} />
      {action === "subagent" && <SubagentLink feed={feed} step={step} />}
    </>
  );
  return (
    <Fold tone={standing.tone} line={line} beside={beside}>
      <StepDetails feed={feed} step={step} />
    </Fold>
  );
}

/** Only an edit that went through is in the editor. A proposed one shows its diff when its line is opened. */
function EditLink({ feed, step }: { feed: Feed; step: Step }) {
  const { result } = step;
  const counts = <LineCounts changes={changesOf(step)} />;
  if (!result || !changesMade(step).some(({ added, removed }) => added || removed)) return counts;
  return (
    <button
      type="button"
      class="edit-link"
      title={paneWords().showEdit}
      onClick={() => focusOf(feed).showEdit(result.seq)}
    >
      {counts}
    </button>
  );
}

function SubagentLink({ feed, step }: { feed: Feed; step: Step }) {
  const id = step.result?.subagent ?? feed.session.value?.subagents.find(({ call }) => call === step.id)?.id;
  if (!id) return null;
  return (
    <a class="chip" data-tone="info" {...linkTo(sessionPath(id))}>
      {words().openSubagent}
    </a>
  );
}

function StepDetails({ feed, step }: { feed: Feed; step: Step }) {
  const [call, moreOfCall] = useWhole(feed, step.head.kind === "call" ? step.head : undefined);
  const [result, moreOfResult] = useWhole(feed, step.later ?? step.result);
  const head = call ?? step.head;
  const changes = changesOf({ head, result });
  const Output = head.action === "subagent" ? Markdown : Terminal;
  return (
    <>
      <p class="aside">{[head.tool, call?.description, step.approval?.reason].filter(Boolean).join(" · ")}</p>
      {head.target && changes[0]?.path !== head.target && <pre class="asked">{inOrder(head.target)}</pre>}
      {Object.entries(call?.input ?? {}).map(([name, value]) => (
        <pre key={name} class="terminal">
          <span class="aside">{name}: </span>
          {argumentText(value)}
        </pre>
      ))}
      {changes.map((change) => (
        <Diff key={change.path} change={change} cwd={feed.cwd.value} />
      ))}
      {moreOfCall}
      {result?.output && (
        <div class="output">
          <Output text={result.output} />
        </div>
      )}
      {moreOfResult}
    </>
  );
}

/** A job whose call is not at hand. */
export function JobRow({ feed, job }: { feed: Feed; job: Job }) {
  return (
    <div class="fold-line row">
      <Icon name="job" />
      <span class="target ellipsis">{inOrder(job.label)}</span>
      <span class="push" />
      <Outcome feed={feed} {...jobStanding(job, feed)} />
    </div>
  );
}
