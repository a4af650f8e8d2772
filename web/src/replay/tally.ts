import type { Activity, Call, Event, Job, Result, Session, Status, Usage } from "../api/types.ts";
import { changesOf, touchesFiles } from "../state/events.ts";
import { failed } from "./touched.ts";

const RECENT_ACTIONS = 4;
const AT_REST = {
  completed: { state: "ready", reason: "turn_ended", mark: "✓", activity: "idle" },
  cut: { state: "ready", reason: "turn_ended", mark: "✓", activity: "idle" },
  failed: { state: "failed", reason: "provider_fault", mark: "✗", activity: "done" },
  interrupted: { state: "interrupted", reason: "stopped_by_person", mark: "■", activity: "idle" },
} as const;

/** A job is logged once, with its end. Before that it was running. */
export const jobAt = (job: Job, time: number): Job =>
  job.ended !== null && job.ended > time ? { ...job, status: "running", exit_code: null, ended: null } : job;

/** A session as far as some of its events tell. What only the present knows, such as its process, is left out. */
export class Tally {
  count = 0;
  private readonly results: Result[] = [];
  private snapshot: readonly Result[] = [];
  private session: Session;
  private readonly final: Session;
  private readonly calls = new Map<string | null, Call>();
  private readonly jobs: Job[] = [];
  private readonly edited = new Set<string>();
  private replying = false;
  private prompted = false;

  constructor(final: Session) {
    this.final = final;
    const blank = { action: null, attention: null, fault: null, http_status: null, target: null, step: null };
    const times = { turn_started: null, seconds: null, ticking: false };
    const status: Status = {
      ...blank,
      ...times,
      mark: "●",
      doing: "thinking",
      todo: null,
      current_todo: null,
      recent: [],
      line: "",
    };
    const counts = { turns: 0, tool_calls: 0, tool_failures: 0, unpriced_tokens: 0, unpriced_with_subagents_tokens: 0 };
    const usage = {
      tokens: null,
      tokens_per_second: null,
      context: null,
      cost_usd: null,
      cost_with_subagents_usd: null,
    };
    const present = { pid: null, pane: null, attention: null, queued: [], permission: null, permission_tier: null };
    this.session = {
      ...final,
      ...counts,
      ...usage,
      ...present,
      status,
      todo: null,
      state: "working",
      reason: "turn_open",
      certainty: "sure",
      waits_visible: true,
    };
  }

  /** The same list for as long as it has not grown, so that nothing is drawn again for nothing. */
  get work(): readonly Result[] {
    if (this.snapshot.length < this.results.length) this.snapshot = [...this.results];
    return this.snapshot;
  }

  add(event: Event): void {
    this.count += 1;
    const { session } = this;
    const { status } = session;
    if (event.seq < session.inherited_before) return;
    session.updated = event.time;
    if (event.kind === "turn_start") {
      Object.assign(session, { state: "working", reason: "turn_open" });
      Object.assign(status, {
        mark: "●",
        step: null,
        turn_started: event.time,
        ticking: true,
        fault: null,
        http_status: null,
      });
      this.prompted = this.replying = false;
    } else if (event.kind === "turn_end") {
      const { state, reason, mark, activity } = AT_REST[event.reason];
      Object.assign(session, { state, reason, activity });
      Object.assign(status, {
        mark,
        doing: state,
        ticking: false,
        seconds: event.time - (status.turn_started ?? event.time),
      });
      this.calls.clear();
    } else if (event.kind === "prompt" && event.author !== "system") {
      session.turns += Number(!this.prompted);
      session.last_prompt = event.text;
      this.prompted = true;
    } else if (event.kind === "reply" || event.kind === "thinking") {
      this.replying = event.kind === "reply";
      status.fault = status.http_status = null;
    } else if (event.kind === "call") this.call(event);
    else if (event.kind === "result") this.result(event);
    else if (event.kind === "usage") this.usage(event);
    else if (event.kind === "job") this.jobs.push(event);
    else if (event.kind === "problem") Object.assign(status, { fault: event.fault, http_status: event.status });
    else if (event.kind === "permission") {
      session.permission = { mode: event.mode, tier: event.tier, as_of: event.time, basis: "log" };
      session.permission_tier = event.tier;
    } else if (event.kind === "todo") {
      const done = event.items.filter((item) => item.status === "completed").length;
      session.todo = status.todo = event.items.length ? { done, total: event.items.length } : null;
      status.current_todo = event.items.find((item) => item.status === "in_progress")?.text ?? null;
    }
  }

  portrait(): Session {
    const { session } = this;
    const call = [...this.calls.values()].at(-1);
    const status = { ...session.status, action: call?.action ?? null, target: call?.target ?? null };
    let activity: Activity = session.activity;
    if (session.state === "working") {
      const musing = this.replying ? "replying" : "thinking";
      status.doing = call ? "call" : status.fault ? "retrying" : musing;
      activity = !call ? musing : call.action === "edit" || call.action === "delete" ? "editing" : "running";
    }
    const time = session.updated ?? 0;
    const jobs = this.jobs.map((job) => jobAt(job, time)).filter((job) => job.status === "running");
    return { ...session, status, activity, jobs, files_edited: [...this.edited].sort() };
  }

  private call(call: Call): void {
    const { status } = this.session;
    const { id, tool, action, target, time } = call;
    this.calls.set(id, call);
    this.session.tool_calls += 1;
    this.replying = false;
    status.fault = status.http_status = null;
    status.recent = [
      ...status.recent.slice(1 - RECENT_ACTIONS),
      { id, tool, action, target, started: time, outcome: null, seconds: null },
    ];
  }

  private result(result: Result): void {
    const { status } = this.session;
    const { call, outcome, seconds, changes } = result;
    const head = this.calls.get(call) ?? result;
    this.calls.delete(call);
    this.session.tool_failures += Number(failed(result));
    status.recent = status.recent.map((action) => (action.id === call ? { ...action, outcome, seconds } : action));
    if (touchesFiles(result)) {
      const made = changes.length ? changesOf({ head, result }) : [];
      this.results.push({ ...result, changes: made, clipped: result.clipped || head.clipped });
    }
    for (const { path, op } of outcome === "ok" ? changes : []) if (op !== "delete") this.edited.add(path);
  }

  private usage({ tokens, side, inherited, model, cost_usd }: Usage): void {
    const { session } = this;
    if (inherited || !this.final.tokens) return;
    const sum = (kind: keyof typeof tokens) => (session.tokens?.[kind] ?? 0) + tokens[kind];
    session.tokens = {
      input: sum("input"),
      output: sum("output"),
      cache_read: sum("cache_read"),
      cache_write: sum("cache_write"),
    };
    const used = tokens.input + tokens.cache_read + tokens.cache_write;
    if (cost_usd === null) session.unpriced_tokens += used + tokens.output;
    else session.cost_usd = (session.cost_usd ?? 0) + cost_usd;
    if (side) return;
    session.model = model ?? session.model;
    if (used) session.context = { used, window: this.final.context?.window ?? null };
    session.status.step = (session.status.step ?? 0) + 1;
  }
}
