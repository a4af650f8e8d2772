import { useMemo, useState } from "preact/hooks";
import type { Job } from "../api/types.ts";
import { jobStanding, Outcome } from "../conversation/outcome.tsx";
import type { Feed } from "../state/feed.ts";
import { plainText, toRuns } from "../ui/ansi.ts";
import { Terminal } from "../ui/Terminal.tsx";
import { paneWords } from "../words/panes.ts";
import { progressOf } from "./folding.ts";

const LINES_WHILE_SHORT = 2;

export function RunningJobs({ feed }: { feed: Feed }) {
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
  // Only the output's present end is known, which a replayed moment had not seen yet.
  const output = feed.replaying.value ? "" : (feed.jobOutput.value[job.id] ?? "");
  const plain = useMemo(() => plainText(toRuns(output)), [output]);
  const progress = progressOf(plain);
  const skip = tall ? 0 : plain.length - plain.split("\n").slice(-LINES_WHILE_SHORT).join("\n").length;
  return (
    <div class={tall ? "job tall" : "job"}>
      <div class="row">
        <button type="button" class="row" aria-expanded={tall} onClick={() => setTall(!tall)}>
          <code class="ellipsis">{job.label}</code>
        </button>
        {progress && (
          <span class="outcome">
            <progress aria-label={paneWords().progress} value={progress.done} max={progress.total} />
            {progress.done}/{progress.total}
          </span>
        )}
        <Outcome feed={feed} {...jobStanding(job, feed)} />
      </div>
      {plain && (
        <div class="job-output" tabIndex={tall ? 0 : undefined}>
          <Terminal text={output} skip={skip} />
        </div>
      )}
    </div>
  );
}
