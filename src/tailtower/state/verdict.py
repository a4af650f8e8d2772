"""What state a session is in, from its events and signals together. The first rule that fits wins."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from tailtower.model.events import AttentionKind, CallAction, Fault, Job
from tailtower.model.evidence import IDLE, Signal
from tailtower.model.session import Attention, Certainty, Reason
from tailtower.model.status import RecentAction, State
from tailtower.state.summary import Summary, Turn

SILENT_SECONDS = 30 * 60
READY_SECONDS = 10 * 60
TROUBLE_SECONDS = 6 * 3600
# How long a process's own status may trail its log.
STATUS_LAG_SECONDS = 2
CLOCK_SKEW_SECONDS = 300

_ASKING_ACTIONS: dict[CallAction, AttentionKind] = {"question": "question", "plan": "plan"}
_ACCOUNT_FAULTS: dict[Fault, AttentionKind] = {"quota": "quota", "sign_in": "sign_in"}
_NO_SIGNAL = Signal(via="log", alive=None)


class Verdict(Struct, frozen=True):
    state: State
    reason: Reason
    certainty: Certainty = "sure"
    attention: Attention | None = None
    jobs: tuple[Job, ...] = ()
    pid: int | None = None
    sees_waits: bool = False
    end_inferred: bool = False

    @property
    def active(self) -> bool:
        return self.state in ("working", "needs_you")

    @property
    def rests_on_absence(self) -> bool:
        """The last lines of a normal end may still be on their way."""
        return self.reason in ("process_gone", "process_idle", "silent") or (self.end_inferred and not self.active)


def judge(
    summary: Summary, signal: Signal | None, subagents: Sequence[Verdict], now: float, modified: float
) -> Verdict:
    """`modified` is the log file's own time, which counts only where its records are dated in the future."""
    if (summary.updated or 0) > now + CLOCK_SKEW_SECONDS:
        summary = replace(summary, updated=min(modified, now))
    # A log that grew after its process was missed has a writer that cannot be seen from here.
    if signal and signal.gone is not None and signal.gone + STATUS_LAG_SECONDS < (summary.updated or 0) <= now:
        signal = None
    seen = signal or _NO_SIGNAL
    age = now - max(summary.updated or 0, (seen.since or 0) if seen.alive is not False else 0)
    jobs = _running_jobs(summary, seen, age)
    verdict = _verdict(summary, seen, subagents, now, age, bool(jobs))
    pid = seen.pid if seen.alive and (verdict.active or not seen.lent) else None
    end_inferred = summary.work.turn is not None and summary.work.turn.inferred_end is not None
    sees_waits = seen.sees_waits and seen.alive is not False
    return replace(verdict, jobs=jobs, pid=pid, sees_waits=sees_waits, end_inferred=end_inferred)


def answerable(verdict: Verdict, wait: Attention) -> Verdict:
    """The agent's own request is better evidence than its log, which may not hold the call yet."""
    if verdict.state == "crashed":
        return verdict
    logged = verdict.attention if verdict.reason == "waiting" else None
    if logged and (wait.detail is None or logged.detail == wait.detail or logged.tool == wait.tool):
        wait = replace(wait, tool=logged.tool or wait.tool, detail=wait.detail or logged.detail, call=logged.call)
    return replace(verdict, state="needs_you", reason="waiting", certainty="sure", attention=wait, sees_waits=True)


def lend_signal(parent: Summary, signal: Signal | None, subagent: Summary) -> Signal | None:
    """What a process's signal means for a subagent that runs inside it."""
    given_up = parent.facts.ended_delegations.get(subagent.facts.started_by or "")
    if given_up and given_up >= (subagent.updated or 0):
        return Signal(via="log", alive=False, status="idle", since=given_up, lent=True)
    if signal is None:
        return None
    turn = subagent.work.turn
    if turn is None or turn.ended is not None:
        # The process lives on for the parent, but a subagent below this one may still be at work in it.
        return replace(signal, lent=True)
    if signal.started and signal.started > (subagent.updated or 0) + STATUS_LAG_SECONDS:
        return Signal(via=signal.via, alive=False, status="idle", since=signal.started, lent=True)
    if signal.status == "waiting" and _blocked_call(parent.work.turn):
        return replace(signal, status="busy", waiting_for=None, lent=True)
    return replace(signal, lent=True)


def _verdict(
    summary: Summary, signal: Signal, subagents: Sequence[Verdict], now: float, age: float, has_jobs: bool
) -> Verdict:
    turn = summary.work.turn
    quiet = now - (summary.updated or 0)
    cut_off = turn is not None and turn.ended is None and _idle_closes(summary, signal, now)
    open_turn = turn if turn and turn.ended is None and not cut_off else None
    if open_turn and signal.alive is False:
        return _aging(Verdict("crashed", "process_gone", _certainty(signal)), min(quiet, now - (signal.died or 0)))
    present = signal.alive or (signal.alive is None and age < SILENT_SECONDS)
    waiting = next((subagent.attention for subagent in subagents if _blocks_parent(subagent.attention)), None)
    if present and (attention := _own_wait(open_turn, signal, waiting is not None)):
        return Verdict("needs_you", "waiting", attention.certainty, attention)
    if waiting:
        return Verdict("needs_you", "subagent_waiting", waiting.certainty, waiting)
    if turn and turn.reason == "failed" and quiet < TROUBLE_SECONDS and (attention := _account_wait(turn)):
        return Verdict("needs_you", "provider_fault", attention=attention)
    if open_turn and present:
        return Verdict("working", "turn_open", "probable" if signal.status == "menu" else _certainty(signal))
    if working := next((subagent for subagent in subagents if subagent.state == "working"), None):
        return Verdict("working", "subagent_working", working.certainty)
    if open_turn:
        return Verdict("finished", "silent", "probable")
    if present and signal.status == "busy" and not signal.lent and (signal.since or 0) > (summary.updated or 0):
        return Verdict("working", "process_busy", _certainty(signal))
    if cut_off:
        return _aging(Verdict("interrupted", "process_idle", _certainty(signal)), quiet)
    return _after_turn(turn, signal, quiet, has_jobs)


def _after_turn(turn: Turn | None, signal: Signal, quiet: float, has_jobs: bool) -> Verdict:
    if turn and turn.reason == "failed":
        return _aging(Verdict("failed", "provider_fault"), quiet)
    if turn and turn.reason == "interrupted":
        return _aging(Verdict("interrupted", "stopped_by_person"), quiet)
    if has_jobs or (signal.alive and signal.status == "background" and not signal.lent):
        return Verdict("ready", "background_job", _certainty(signal))
    if signal.alive and not signal.lent:
        return Verdict("ready", "process_alive", _certainty(signal))
    if turn and signal.alive is None and quiet < READY_SECONDS:
        return Verdict("ready", "just_ended", "probable")
    return Verdict("finished", "turn_ended")


def _aging(verdict: Verdict, quiet: float) -> Verdict:
    return verdict if quiet < TROUBLE_SECONDS else Verdict("finished", "aged")


def _certainty(signal: Signal) -> Certainty:
    return "sure" if signal.alive is not None and signal.sure else "probable"


def _idle_closes(summary: Summary, signal: Signal, now: float) -> bool:
    written = summary.updated or 0
    if signal.status not in IDLE:
        return signal.idle_at is not None and signal.idle_at >= written
    if signal.since is None or signal.since >= written:
        return True
    return signal.alive is True and now - written > STATUS_LAG_SECONDS


def _running_jobs(summary: Summary, signal: Signal, age: float) -> tuple[Job, ...]:
    if signal.alive is False or signal.status == "idle" or (signal.alive is None and age >= SILENT_SECONDS):
        return ()
    jobs = summary.work.jobs.values()
    return tuple(job for job in jobs if signal.status == "background" or job.time >= (signal.started or 0))


def _blocks_parent(attention: Attention | None) -> bool:
    # A subagent that ran out of credit has ended, and its parent goes on.
    return attention is not None and attention.kind not in _ACCOUNT_FAULTS.values()


def _blocked_call(turn: Turn | None) -> RecentAction | None:
    """Parallel calls ask in order, and a call that runs a subagent stays open without asking."""
    return next((call for call in turn.calls.values() if call.action != "subagent"), None) if turn else None


def _own_wait(turn: Turn | None, signal: Signal, subagent_waits: bool) -> Attention | None:
    certainty = _certainty(signal)
    calls = turn.calls if turn else {}
    asking = next((call for call in calls.values() if call.action in _ASKING_ACTIONS), None)
    if signal.waiting_for:
        named = next((call for call in calls.values() if call.tool == signal.tool), None)
        call = named or (asking if signal.waiting_for == "question" else None) or _blocked_call(turn)
        if call or not (signal.lent or subagent_waits):
            call = call or next(iter(calls.values()), None)
            kind = (call and _ASKING_ACTIONS.get(call.action)) or signal.waiting_for
            since = signal.since or (call.started if call else 0)
            certainty = signal.wait_certainty or certainty
            return _about(
                call, Attention(kind=kind, tool=signal.tool, certainty=certainty, via=signal.via, since=since)
            )
    if turn and turn.approvals:
        approval = next(iter(turn.approvals.values()))
        wait = Attention(kind="permission", tool=approval.tool, certainty=certainty, via="log", since=approval.time)
        return _about(calls.get(approval.call or ""), wait)
    if asking:
        kind = _ASKING_ACTIONS[asking.action]
        return _about(asking, Attention(kind=kind, certainty=certainty, via="log", since=asking.started))
    return None


def _about(call: RecentAction | None, attention: Attention) -> Attention:
    return replace(attention, tool=call.tool, detail=call.target or None, call=call.id) if call else attention


def _account_wait(turn: Turn) -> Attention | None:
    problem = turn.problem
    if problem and (kind := _ACCOUNT_FAULTS.get(problem.fault)):
        return Attention(kind=kind, certainty="sure", via="log", since=problem.time)
    return None
