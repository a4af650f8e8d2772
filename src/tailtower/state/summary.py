"""All that a list needs to know of a session, folded from its events one at a time."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct, field

from tailtower.model import events as e
from tailtower.model.evidence import Facts
from tailtower.model.status import RecentAction, TodoCount
from tailtower.state.spend import Spend

RECENT_ACTIONS = 4
# Far more than any view shows, so that the privacy door still sees whole whatever the shown part touches.
KEPT_TEXT = 4000
SHORTEST_TIMED_REPLY_SECONDS = 0.2


class Turn(Struct, omit_defaults=True):
    """`asked` is when the model was last handed something to answer, and `answering` whether it has begun to."""

    started: float
    ended: float | None = None
    reason: e.EndReason | None = None
    inferred_end: int | None = None
    counted: bool = False
    steps: int = 0
    asked: float = 0.0
    answering: bool = False
    replying: bool = False
    problem: e.Problem | None = None
    calls: dict[str, RecentAction] = {}
    approvals: dict[str, e.Approval] = {}


class Touch(Struct, array_like=True, gc=False):
    """What was done to one file. `seq` is that of the last change that went through."""

    edits: int = 0
    failures: int = 0
    deleted: bool = False
    last: float = 0.0
    seq: int | None = None


class Work(Struct, omit_defaults=True):
    """What the session did itself. A fork starts this afresh."""

    started: float | None = None
    turn: Turn | None = None
    turns: int = 0
    tool_calls: int = 0
    tool_failures: int = 0
    commands: int = 0
    streak: int = 0
    files: dict[str, Touch] = {}
    last_prompt: str | None = None
    todo: TodoCount | None = None
    current_todo: str | None = None
    recent: list[RecentAction] = []
    jobs: dict[str, e.Job] = {}
    usage_seq: int = -1
    reply_asked: float = 0.0
    tokens_per_second: float | None = None

    def files_edited(self) -> list[str]:
        return sorted(path for path, touch in self.files.items() if touch.edits)


class Summary(Struct, omit_defaults=True):
    facts: Facts = field(default_factory=Facts)
    work: Work = field(default_factory=Work)
    spend: Spend = field(default_factory=Spend)
    updated: float | None = None
    next_seq: int = 0
    has_usage: bool = False
    context: int | None = None
    permission: e.PermissionChange | None = None
    inherited_before: int = 0
    unreadable: int = 0

    @property
    def empty(self) -> bool:
        return self.work.turn is None and self.work.last_prompt is None and not self.unreadable


def fold(summary: Summary, events: Iterable[e.Event]) -> None:
    """Everything but `spend`, which needs every earlier reply."""
    for event in events:
        kind = type(event)
        if kind is e.Inherited:
            summary.work, summary.inherited_before = Work(), event.seq
            continue
        is_new = event.seq >= summary.next_seq or _takes_back_an_end(summary.work.turn, event)
        # A replacement keeps its first time, which is no longer the latest.
        if event.seq + 1 >= summary.next_seq:
            summary.updated, summary.next_seq = event.time or summary.updated, event.seq + 1
        if (is_new or kind in _REVISABLE) and (step := _STEPS.get(kind)):
            step(summary, event)


def _takes_back_an_end(turn: Turn | None, event: e.Event) -> bool:
    if turn is None or turn.inferred_end != event.seq or isinstance(event, e.TurnEnd):
        return False
    turn.ended = turn.reason = turn.inferred_end = None
    return True


def _turn_start(summary: Summary, event: e.TurnStart) -> None:
    work = summary.work
    work.turn = Turn(event.time, asked=event.time)
    work.started = work.started or event.time or None


def _turn_end(summary: Summary, event: e.TurnEnd) -> None:
    if turn := summary.work.turn:
        turn.ended, turn.reason = event.time, event.reason
        turn.inferred_end = event.seq if event.inferred else None
        turn.calls.clear()
        turn.approvals.clear()


def _prompt(summary: Summary, event: e.Prompt) -> None:
    work = summary.work
    if event.author == "system":
        return
    work.last_prompt = event.text[:KEPT_TEXT] or work.last_prompt
    if work.turn and not work.turn.counted:
        work.turn.counted = True
        work.turns += 1


def _words(summary: Summary, event: e.Reply | e.Thinking) -> None:
    if turn := summary.work.turn:
        turn.replying, turn.problem = isinstance(event, e.Reply), None


def _call(summary: Summary, event: e.Call) -> None:
    work = summary.work
    action = RecentAction(event.id, event.tool, event.action, event.target[:KEPT_TEXT], event.time)
    work.tool_calls += 1
    work.commands += event.action == "command"
    work.recent = [*work.recent[1 - RECENT_ACTIONS :], action]
    if turn := work.turn:
        turn.calls[event.id] = action
        turn.replying, turn.problem = False, None


def _result(summary: Summary, event: e.Result) -> None:
    work = summary.work
    if event.call is None or e.seq_of(event.call) < summary.inherited_before:
        return
    if turn := work.turn:
        turn.calls.pop(event.call, None)
        turn.asked, turn.answering, turn.replying = event.time, False, False
    for action in work.recent:
        if action.id == event.call:
            action.outcome, action.seconds = event.outcome, event.seconds
    work.streak += event.outcome == "ok"
    if event.outcome in e.FAILURES:
        work.tool_failures += 1
        work.streak = 0
        if event.action == "edit" and event.target:
            _touch(work, event.target, event.time).failures += 1
    for change in event.changes if event.outcome == "ok" else ():
        if not change.path:
            continue
        touch = _touch(work, change.path, event.time)
        touch.deleted, touch.seq = change.op == "delete", event.seq
        touch.edits += not touch.deleted


def _touch(work: Work, path: str, time: float) -> Touch:
    touch = work.files.setdefault(path, Touch())
    touch.last = time
    return touch


def _usage(summary: Summary, event: e.Usage) -> None:
    work, turn = summary.work, summary.work.turn
    summary.has_usage = summary.has_usage or event.tokens.total > 0
    if event.side:
        return
    summary.context = event.tokens.prompt or summary.context
    if turn is None:
        return
    if event.seq > work.usage_seq:
        work.usage_seq, work.reply_asked = event.seq, turn.asked
        turn.steps += 1
        turn.answering = True
    seconds = event.time - work.reply_asked
    if seconds >= SHORTEST_TIMED_REPLY_SECONDS and event.tokens.output > 1:
        work.tokens_per_second = round(event.tokens.output / seconds, 1)


def _job(summary: Summary, event: e.Job) -> None:
    if event.status == "running":
        summary.work.jobs[event.id] = event
    else:
        summary.work.jobs.pop(event.id, None)
        summary.updated = event.ended or summary.updated


def _todos(summary: Summary, event: e.Todos) -> None:
    work, items = summary.work, event.items
    work.todo = TodoCount(sum(item.status == "completed" for item in items), len(items)) if items else None
    work.current_todo = next((item.text for item in items if item.status == "in_progress"), None)


def _approval(summary: Summary, event: e.Approval) -> None:
    if turn := summary.work.turn:
        if event.decision == "pending":
            turn.approvals[event.id] = event
        else:
            turn.approvals.pop(event.id, None)


def _problem(summary: Summary, event: e.Problem) -> None:
    if turn := summary.work.turn:
        turn.problem = event


def _compaction(summary: Summary, event: e.Compaction) -> None:
    summary.context = event.after


def _permission(summary: Summary, event: e.PermissionChange) -> None:
    summary.permission = event


def _unreadable(summary: Summary, _: e.Unreadable) -> None:
    summary.unreadable += 1


# Replacing any other kind changes only how it reads.
_REVISABLE = (e.Usage, e.Job, e.Approval, e.Compaction, e.TurnEnd)
_STEPS: dict[type, Callable[[Summary, Any], None]] = {
    e.TurnStart: _turn_start,
    e.TurnEnd: _turn_end,
    e.Prompt: _prompt,
    e.Reply: _words,
    e.Thinking: _words,
    e.Call: _call,
    e.Result: _result,
    e.Usage: _usage,
    e.Job: _job,
    e.Todos: _todos,
    e.Approval: _approval,
    e.Problem: _problem,
    e.Compaction: _compaction,
    e.PermissionChange: _permission,
    e.Unreadable: _unreadable,
}
