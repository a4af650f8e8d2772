import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Job } from "../api/types.ts";
import { jobStanding, Outcome, type Standing, stepStanding } from "../conversation/outcome.tsx";
import { useWhole } from "../conversation/whole.tsx";
import type { Entry, Step } from "../state/events.ts";
import type { Feed } from "../state/feed.ts";
import { Scroller } from "../ui/Scroller.tsx";
import { Terminal } from "../ui/Terminal.tsx";
import { words } from "../words/index.ts";
import "./console.css";

export function Console({ feed }: { feed: Feed }) {
  const t = words();
  const rows = feed.entries.value.flatMap((entry) => {
    if (entry.kind !== "job" && (entry.kind !== "step" || entry.head.action !== "command")) return [];
    return (
      <div key={entry.id} class={entry.seq < feed.ownFrom.value ? "inherited" : undefined}>
        {entry.kind === "job" ? <JobBlock feed={feed} job={entry} /> : <CommandBlock feed={feed} {...entry} />}
      </div>
    );
  });
  const page = feed.page.value;
  return (
    <>
      <Scroller feed={feed} label={t.console}>
        {rows}
        {page && !rows.length && <p class="nothing">{page.more ? t.noRecentCommands : t.noCommands}</p>}
      </Scroller>
      <RunningJobs feed={feed} />
    </>
  );
}

function Block({ command, standing, children }: { command: string; standing: Standing; children: ComponentChildren }) {
  return (
    <div class="block" data-tone={standing.tone}>
      <div class="typed">
        <pre>{command}</pre>
        <Outcome {...standing} />
      </div>
      {children}
    </div>
  );
}

function CommandBlock({ feed, ...step }: Step & { feed: Feed }) {
  const [head, moreOfCommand] = useWhole(feed, step.head);
  const [result, moreOfOutput] = useWhole(feed, step.result);
  if (step.job) return <JobBlock feed={feed} job={step.job} command={head.target} />;
  const standing = stepStanding(step, feed);
  const succeeded = result && standing.tone === "plain";
  return (
    <Block command={head.target} standing={succeeded ? { ...standing, icon: "check" } : standing}>
      {head.kind === "call" && moreOfCommand}
      {result?.output && <Terminal text={result.output} />}
      {moreOfOutput}
    </Block>
  );
}

/** A job where it started. While it runs, its output is in the dock below instead. */
function JobBlock({ feed, job, command = job.label }: { feed: Feed; job: Job; command?: string }) {
  const standing = jobStanding(job, feed);
  const runs = standing.since !== undefined;
  const { id, output_path } = job;
  useEffect(() => {
    if (output_path && !runs) void feed.loadJobOutput(id);
  }, [feed, id, output_path, runs]);
  const output = feed.jobOutput.value[id];
  return (
    <Block command={command} standing={standing}>
      {!runs && output && <Terminal text={output} />}
    </Block>
  );
}

function RunningJobs({ feed }: { feed: Feed }) {
  const jobs = feed.session.value?.jobs ?? [];
  if (!jobs.length) return null;
  return (
    <div class="jobs">
      {jobs.map((job) => (
        <RunningJob key={job.id} feed={feed} job={job} />
      ))}
    </div>
  );
}

function RunningJob({ feed, job }: { feed: Feed; job: Job }) {
  const [tall, setTall] = useState(false);
  const output = feed.jobOutput.value[job.id];
  return (
    <div class={tall ? "job tall" : "job"}>
      <button type="button" class="row" aria-expanded={tall} onClick={() => setTall(!tall)}>
        <code class="ellipsis">{job.label}</code>
        <span class="push" />
        <Outcome {...jobStanding(job, feed)} />
      </button>
      {output && (
        <div class="job-output">
          <Terminal text={output} />
        </div>
      )}
    </div>
  );
}

/** Whether the console has anything to show. */
export function hasCommands(feed: Feed): boolean {
  const isCommand = (entry: Entry) =>
    entry.kind === "job" || (entry.kind === "step" && entry.head.action === "command");
  return Boolean(feed.session.value?.jobs.length) || feed.entries.value.some(isCommand);
}
