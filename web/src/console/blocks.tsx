import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Job } from "../api/types.ts";
import { jobStanding, Outcome, type Standing, stepStanding } from "../conversation/outcome.tsx";
import { useWhole } from "../conversation/whole.tsx";
import type { Step } from "../state/events.ts";
import type { Feed } from "../state/feed.ts";
import { plainText, toRuns } from "../ui/ansi.ts";
import { inOrder } from "../ui/inOrder.ts";
import { Terminal } from "../ui/Terminal.tsx";
import { paneWords } from "../words/panes.ts";
import { type Cut, cutCommand, cutOutput } from "./folding.ts";

function useUnfold(cut: Cut | null): [Cut | null, ComponentChildren] {
  const p = paneWords();
  const [open, setOpen] = useState(false);
  const button = cut && (
    <button type="button" class="unfold" aria-expanded={open} onClick={() => setOpen(!open)}>
      {open ? p.fold : cut.lines ? p.moreLines(cut.lines) : p.more}
    </button>
  );
  return [open ? null : cut, button];
}

/** `rest` offers what the server clipped, once all that is here shows. */
function Output({ text, rest }: { text: string; rest?: ComponentChildren }) {
  const [cut, unfold] = useUnfold(useMemo(() => cutOutput(plainText(toRuns(text))), [text]));
  return (
    <>
      {unfold}
      <Terminal text={text} skip={cut?.at} />
      {!cut && rest}
    </>
  );
}

interface BlockProps {
  feed: Feed;
  command: string;
  standing: Standing;
  rest?: ComponentChildren;
  count?: ComponentChildren;
  children: ComponentChildren;
}

function Block({ feed, command, standing, rest, count, children }: BlockProps) {
  const [cut, unfold] = useUnfold(cutCommand(command));
  return (
    <div class="block" data-tone={standing.tone}>
      <div class="typed">
        <pre>
          {inOrder(cut ? `${command.slice(0, cut.at)}…` : command)} {unfold}
          {!cut && rest}
        </pre>
        {count}
        <Outcome feed={feed} {...standing} />
      </div>
      {children}
    </div>
  );
}

function CommandBlock({ feed, count, ...step }: Step & { feed: Feed; count?: ComponentChildren }) {
  const [head, moreOfCommand] = useWhole(feed, step.head);
  const [result, moreOfOutput] = useWhole(feed, step.later ?? step.result);
  const rest = head.kind === "call" && moreOfCommand;
  if (step.job && !step.later?.output) return <JobBlock feed={feed} job={step.job} command={head.target} rest={rest} />;
  const standing = stepStanding(step, feed);
  const succeeded = result?.outcome === "ok" && standing.tone === "plain";
  const shown: Standing = succeeded ? { ...standing, icon: "check" } : standing;
  return (
    <Block feed={feed} command={head.target} standing={shown} rest={rest} count={count}>
      {result?.output && <Output text={result.output} rest={moreOfOutput} />}
    </Block>
  );
}

/** The last run with a count, which opens to the earlier ones: their output may have been different. */
export function RepeatsBlock({ feed, runs }: { feed: Feed; runs: Step[] }) {
  const [open, setOpen] = useState(false);
  const label = paneWords().repeats(runs.length);
  const count = runs.length > 1 && (
    <button type="button" class="repeats" title={label} aria-expanded={open} onClick={() => setOpen(!open)}>
      ×{runs.length}
    </button>
  );
  // Keyed by place, so that the count keeps the focus as the runs open below it.
  return (open ? runs : runs.slice(-1)).map((run, place) => (
    <CommandBlock key={place} feed={feed} count={place === 0 && count} {...run} />
  ));
}

/** A job where it started. While it runs, its output is in the dock below instead. */
export function JobBlock(props: { feed: Feed; job: Job; command?: string; rest?: ComponentChildren }) {
  const { feed, job, command = job.label, rest } = props;
  const standing = jobStanding(job, feed);
  const runs = standing.since !== undefined;
  const { id, output_path } = job;
  useEffect(() => {
    if (output_path && !runs) void feed.loadJobOutput(id);
  }, [feed, id, output_path, runs]);
  const output = feed.jobOutput.value[id];
  return (
    <Block feed={feed} command={command} standing={standing} rest={rest}>
      {!runs && output && <Output text={output} />}
    </Block>
  );
}
