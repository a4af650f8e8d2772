import type { Job } from "../api/types.ts";
import type { Step } from "../state/events.ts";
import type { Feed } from "../state/feed.ts";
import { Spinner, type Tone } from "../ui/badges.tsx";
import { Icon, type IconName } from "../ui/Icon.tsx";
import { words } from "../words/index.ts";
import { clock } from "../words/numbers.ts";
import { duration } from "../words/phrases.ts";

/** How a call or a job stands. `since` starts a clock. */
export interface Standing {
  tone: Tone;
  icon?: IconName;
  text?: string;
  since?: number;
  seconds?: number | null;
}

export function jobStanding({ id, status, exit_code, time, ended }: Job, feed: Feed): Standing {
  const t = words();
  // A job that died with its agent leaves no end in the log.
  const stillRuns = status === "running" && feed.session.value?.jobs.some((job) => job.id === id);
  if (stillRuns) return { tone: "info", text: t.background, since: time };
  if (status === "running") return { tone: "plain", text: `${t.background} · ${t.noResult}` };
  const text = `${t.background} · ${exit_code === null ? t.job[status] : t.exit(exit_code)}`;
  const seconds = ended && ended - time;
  return status === "failed" ? { tone: "danger", icon: "cross", text, seconds } : { tone: "plain", text, seconds };
}

export function stepStanding(step: Step, feed: Feed): Standing {
  const t = words();
  const { head, approval, job, open, seq } = step;
  const result = step.later ?? step.result;
  if (job) return jobStanding(job, feed);
  if (!result) {
    const state = seq < feed.ownFrom.value ? "finished" : feed.state.value;
    if (open && state === "working") return { tone: "good", since: head.time };
    if (!open || state !== "needs_you") return { tone: "plain", text: t.noResult };
    return { tone: "warn", icon: "pause", text: approval?.decision === "pending" ? t.decision.pending : t.pending };
  }
  const { outcome, exit_code, seconds } = result;
  if (outcome === "unknown") return { tone: "plain", text: t.outcome.unknown };
  if (outcome === "rejected" || outcome === "cancelled") return { tone: "warn", text: t.outcome[outcome] };
  if (outcome === "failed" || exit_code) {
    return { tone: "danger", icon: "cross", text: exit_code ? t.exit(exit_code) : t.outcome.failed, seconds };
  }
  return { tone: "plain", text: approval && t.decision[approval.decision], seconds };
}

/** A running clock, in a replay too. Only this text is drawn again each second. */
export function Since({ feed, time }: { feed: Feed; time: number }) {
  return <>{clock(feed.now.value - time)}</>;
}

export function Outcome({ feed, tone, icon, text, since, seconds }: Standing & { feed: Feed }) {
  return (
    <span class="outcome toned" data-tone={tone}>
      {since !== undefined && <Spinner />}
      {icon && <Icon name={icon} />}
      {icon === "check" && <span class="unseen">{words().outcome.ok}</span>}
      {text && <span>{text}</span>}
      {since !== undefined && <Since feed={feed} time={since} />}
      {seconds != null && seconds >= 1 && <span class="took">{duration(seconds)}</span>}
    </span>
  );
}
