import type {
  Activity,
  Call,
  Event,
  Job,
  PermissionChange,
  Prompt,
  Result,
  Session,
  Status,
  Todos,
  TurnEnd,
  TurnStart,
  Usage,
} from "../api/types.ts";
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

/** The session before its first event. */
function atItsStart(final: Session): Session {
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
  return {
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
    this.session = atItsStart(final);
  }

  /** The same list for as long as it has not grown, so that nothing is drawn again for nothing. */
  get work(): readonly Result[] {
    if (this.snapshot.length < this.results.length) this.snapshot = [...this.results];
    return this.snapshot;
  }

  add(event: Event): void {
    this.count += 1;
    const { session } = this;
    if (event.seq < session.inherited_before) return;
    session.updated = event.time;
    if (event.kind === "turn_start") this.turnStart(event);
    else if (event.kind === "turn_end") this.turnEnd(event);
    else if (event.kind === "prompt") this.prompt(event);
    else if (event.kind === "reply" || event.kind === "thinking") this.modelAnswered(event.kind === "reply");
    else if (event.kind === "call") this.call(event);
    else if (event.kind === "result") this.result(event);
    else if (event.kind === "usage") this.usage(event);
    else if (event.kind === "job") this.jobs.push(event);
    else if (event.kind === "problem") Object.assign(session.status, { fault: event.fault, http_status: event.status });
    else if (event.kind === "permission") this.permission(event);
    else if (event.kind === "todo") this.todos(event);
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

  private turnStart({ time }: TurnStart): void {
    const { status } = this.session;
    Object.assign(this.session, { state: "working", reason: "turn_open" });
    Object.assign(status, { mark: "●", step: null, turn_started: time, ticking: true, fault: null, http_status: null });
    this.prompted = this.replying = false;
  }

  private turnEnd(end: TurnEnd): void {
    const { status } = this.session;
    const { state, reason, mark, activity } = AT_REST[end.reason];
    const seconds = end.time - (status.turn_started ?? end.time);
    Object.assign(this.session, { state, reason, activity });
    Object.assign(status, { mark, doing: state, ticking: false, seconds });
    this.calls.clear();
  }

  private prompt({ author, text }: Prompt): void {
    if (author === "system") return;
    this.session.turns += Number(!this.prompted);
    this.session.last_prompt = text;
    this.prompted = true;
  }

  /** Anything from the model ends a fault of its provider. */
  private modelAnswered(replying: boolean): void {
    this.replying = replying;
    this.session.status.fault = this.session.status.http_status = null;
  }

  private permission({ mode, tier, time }: PermissionChange): void {
    this.session.permission = { mode, tier, as_of: time, basis: "log" };
    this.session.permission_tier = tier;
  }

  private todos({ items }: Todos): void {
    const { status } = this.session;
    const done = items.filter((item) => item.status === "completed").length;
    this.session.todo = status.todo = items.length ? { done, total: items.length } : null;
    status.current_todo = items.find((item) => item.status === "in_progress")?.text ?? null;
  }

  private call(call: Call): void {
    const { status } = this.session;
    const { id, tool, action, target, time } = call;
    this.calls.set(id, call);
    this.session.tool_calls += 1;
    this.modelAnswered(false);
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
