"""What a session is doing: its one activity and its one status line."""

from msgspec.structs import replace

from tailtower.model.status import Activity, Doing, Mark, RecentAction, State, Status
from tailtower.state.summary import Turn, Work
from tailtower.state.verdict import Verdict

_AT_REST: dict[State, tuple[Mark, Doing]] = {
    "needs_you": ("!", "needs_you"),
    "crashed": ("✗", "crashed"),
    "failed": ("✗", "failed"),
    "interrupted": ("■", "interrupted"),
    "ready": ("✓", "ready"),
    "finished": ("○", "finished"),
}


def activity_of(verdict: Verdict, status: Status) -> Activity:
    if verdict.state != "working":
        return "idle" if verdict.state in ("needs_you", "ready", "interrupted") else "done"
    if status.doing == "call":
        return "editing" if status.action in ("edit", "delete") else "running"
    if status.doing == "subagents":
        return "running"
    return "replying" if status.doing == "replying" else "thinking"


def status_of(work: Work, verdict: Verdict, now: float) -> Status:
    turn = work.turn if verdict.reason != "process_busy" else None
    status = _working(turn) if verdict.state == "working" else _at_rest(turn, verdict)
    if verdict.reason == "subagent_working":
        status = Status(mark="●", doing="subagents")
    if turn:
        status.ticking = verdict.active and turn.ended is None
        awaiting_model = status.ticking and not turn.answering and not turn.calls
        status.step = (turn.steps + 1 if awaiting_model else turn.steps) or None
        status.turn_started = turn.started
        if status.ticking or turn.ended is not None:
            status.seconds = max(0.0, (turn.ended or now) - turn.started)
    recent = [replace(action) for action in work.recent]
    return replace(status, todo=work.todo, current_todo=work.current_todo, recent=recent)


def _working(turn: Turn | None) -> Status:
    if turn and turn.calls:
        return _calling(next(reversed(turn.calls.values())))
    if turn and turn.problem:
        return Status(mark="●", doing="retrying", fault=turn.problem.fault, http_status=turn.problem.status)
    return Status(mark="●", doing="replying" if turn and turn.replying else "thinking")


def _calling(call: RecentAction) -> Status:
    return Status(mark="●", doing="call", action=call.action, target=call.target or None)


def _at_rest(turn: Turn | None, verdict: Verdict) -> Status:
    if verdict.reason == "background_job":
        return Status(mark="◐", doing="background", target=verdict.jobs[-1].label if verdict.jobs else None)
    if verdict.reason == "rebooted":
        return Status(mark="■", doing="rebooted")
    mark, doing = _AT_REST[verdict.state]
    status = Status(mark=mark, doing=doing)
    if attention := verdict.attention:
        status.attention = attention.kind
        status.target = attention.tool if attention.kind == "permission" else None
    elif verdict.state == "failed" and turn and turn.problem:
        status.fault, status.http_status = turn.problem.fault, turn.problem.status
    return status
