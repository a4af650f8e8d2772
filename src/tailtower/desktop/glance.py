"""What the card shows, from the sessions and the time alone. Every string is one line of plain text."""

import math
from typing import Literal

from msgspec import Struct

from tailtower.app.feed import Snapshot
from tailtower.model import status_words as words
from tailtower.model.events import FILE_ACTIONS, Outcome
from tailtower.model.glance import JUST_SECONDS, last_call_failed, turn_end, within_workspace
from tailtower.model.language import t
from tailtower.model.missing import missing_brief
from tailtower.model.plain import plain_line
from tailtower.model.session import Session
from tailtower.model.status import RecentAction

Look = Literal["needs_you", "failed", "just_finished", "working", "background", "ready", "stopped", "idle", "lost"]
MOST_ACTIONS = 3
MOST_OTHERS = 6
# The privacy door cuts labels to this. The card elides them by their width.
LABEL_LENGTH = 160
RESULT_LOOKS: dict[Outcome | None, Look] = {
    None: "working",
    "ok": "just_finished",
    "failed": "failed",
    "rejected": "failed",
    "cancelled": "stopped",
    "unknown": "idle",
}


class Action(Struct, frozen=True):
    look: Look
    verb: str
    target: str
    is_path: bool
    result: str
    time: str


class Agent(Struct, frozen=True, kw_only=True):
    """`state` puts the look in words where `doing` does not, and `brief` stands for both in a single line.

    With no `session` it speaks of tailtower itself.
    """

    session: str | None = None
    look: Look
    pulsing: bool = False
    doing: str
    detail: str = ""
    is_path: bool = False
    clock: str = ""
    title: str = ""
    where: str = ""
    project: str = ""
    state: str = ""
    brief: str = ""
    step: str = ""
    todo: str = ""
    progress: float | None = None
    current_todo: str = ""
    actions: tuple[Action, ...] = ()


class Glance(Struct, frozen=True):
    """`more` agents have no line. `waiting` and `working` count those too."""

    lead: Agent
    others: tuple[Agent, ...] = ()
    more: int = 0
    waiting: int = 0
    working: int = 0
    missing: str = ""

    @property
    def summary(self) -> str:
        """With no text from a log, so that it is safe where markup would render."""
        counts = [
            t(f"{self.waiting} need{'s' * (self.waiting == 1)} you", f"{self.waiting} 个等你处理") * (self.waiting > 0),
            t(f"{self.working} working", f"{self.working} 个工作中") * (self.working > 0),
        ]
        return f"tailtower: {' · '.join(filter(None, counts)) or self.lead.doing}"


def glance_at(snapshot: Snapshot, now: float) -> Glance:
    if snapshot.link == "connecting":
        return Glance(Agent(look="idle", doing=t("Connecting…", "正在连接…")))
    if snapshot.link == "lost":
        # Nothing of a log stays: the cause may be privacy rules that have changed and cannot be applied.
        cause = plain_line(snapshot.problem or "")
        return Glance(Agent(look="lost", doing=t("No server · waiting for it", "未连接服务 · 等待恢复"), where=cause))
    shown, missing = _shown(snapshot, now), missing_brief(snapshot.missing)
    if not shown:
        reading = t("Reading logs…", "正在读取日志…")
        return Glance(
            Agent(look="idle", doing=reading if snapshot.indexing else t("All quiet", "暂无动静")), missing=missing
        )
    lead, *others = (_agent(session, now) for session in shown[: 1 + MOST_OTHERS])
    states = [session.state for session in shown]
    return Glance(
        lead, tuple(others), len(shown) - 1 - len(others), states.count("needs_you"), states.count("working"), missing
    )


def next_change(snapshot: Snapshot, now: float, clocks: bool = True) -> float:
    """When the glance changes with no news, or infinity. All clocks move on with the first one's second."""
    shown = _shown(snapshot, now) if snapshot.link == "live" else []
    times = [turn_end(session.status) + JUST_SECONDS for session in shown if _just_ended(session, now)]
    for session in shown[: 1 + MOST_OTHERS]:
        if clocks and session.status.ticking and (started := session.status.turn_started) is not None:
            return min([started + math.floor(now - started) + 1, *times])
    return min(times, default=math.inf)


def naming(session: Session) -> tuple[str, str]:
    """Its title, and where it runs."""
    where = [session.project.name] if session.project else []
    title, *rest = map(plain_line, filter(None, [session.title, *where, session.source_label]))
    # First, since the card cuts from the end.
    return title, " · ".join([plain_line(session.host), *rest] if session.host else rest)


def _shown(snapshot: Snapshot, now: float) -> list[Session]:
    """In an order that a new line in a log leaves alone, so that two busy agents do not trade places."""
    ranked = [(rank, session) for session in snapshot.sessions if (rank := _rank(session, now))]
    return [session for _, session in sorted(ranked, key=lambda pair: (pair[0], pair[1].id))]


def _rank(session: Session, now: float) -> tuple[int, float] | None:
    if session.state == "needs_you":
        return 0, session.attention.since if session.attention else 0
    newest_first = -(session.status.turn_started or 0)
    if _just_ended(session, now):
        return 1, -turn_end(session.status)
    if session.state == "working":
        return 2, newest_first
    if session.state in ("failed", "crashed") and session.unseen:
        return 3, newest_first
    if session.status.doing == "background" or (session.state == "ready" and session.unseen):
        return 4, newest_first
    return None


def _just_ended(session: Session, now: float) -> bool:
    # A log's clock can be a little ahead.
    return session.state not in ("working", "needs_you") and -1 <= now - turn_end(session.status) < JUST_SECONDS


def _look(session: Session, now: float) -> tuple[Look, str]:
    status = session.status
    if session.state == "needs_you":
        return "needs_you", words.state_name("needs_you")
    if session.state == "working":
        if last_call_failed(status):
            return "failed", t("Last call failed", "上次调用失败")
        return "working", words.state_name("working")
    if status.doing in ("interrupted", "rebooted"):
        return "stopped", ""
    if session.state in ("failed", "crashed"):
        return "failed", words.state_name(session.state) * bool(words.doubt_words(session))
    if status.doing == "background":
        return "background", ""
    return ("just_finished", t("Just finished", "刚刚完成")) if _just_ended(session, now) else ("ready", "")


def _agent(session: Session, now: float) -> Agent:
    status, (look, state), (title, where) = session.status, _look(session, now), naming(session)
    todo = status.todo if status.todo and status.todo.total else None
    project = session.project.name if session.project and session.title else ""
    doing, doubt = words.doing_words(status), words.doubt_words(session)
    return Agent(
        session=session.id,
        look=look,
        pulsing=session.state in ("working", "needs_you") or look == "just_finished",
        doing=doing,
        detail=within_workspace(session, status.action, words.detail_words(status, LABEL_LENGTH)),
        is_path=status.action in FILE_ACTIONS,
        clock=words.turn_clock(status, now),
        title=title,
        where=where,
        project=plain_line(" · ".join(filter(None, (session.host, project)))),
        state=state + doubt,
        brief=(state if (look, session.state) == ("failed", "working") else doing) + "?" * bool(doubt),
        step=words.step_words(status),
        todo=words.todo_words(todo),
        progress=todo.done / todo.total if todo else None,
        current_todo=plain_line(status.current_todo or ""),
        actions=tuple(_action(session, call) for call in status.recent[-MOST_ACTIONS:]),
    )


def _action(session: Session, call: RecentAction) -> Action:
    # A call that a crash left open is not running.
    outcome = call.outcome or (None if session.state in ("working", "needs_you") else "unknown")
    target = within_workspace(session, call.action, plain_line(call.target or call.tool * (call.action != "todo")))
    result = "" if outcome in ("ok", None) else words.result_words(outcome)
    wait = session.attention
    waits = not outcome and wait and wait.session in (None, session.id) and wait.tool in (None, call.tool)
    look = "needs_you" if waits else RESULT_LOOKS[outcome]
    verb = words.action_words(call.action)
    return Action(look, verb, target, call.action in FILE_ACTIONS, result, words.call_time(call))
