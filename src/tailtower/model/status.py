"""The one status line that every view shows, and its English words."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from tailtower.model import events as e
from tailtower.model.events import AttentionKind, CallAction, Event, Fault, Outcome
from tailtower.model.text import Id, Label, Moment

State = Literal["crashed", "needs_you", "working", "failed", "interrupted", "ready", "finished"]
Activity = Literal["running", "editing", "thinking", "replying", "idle", "done"]
Mark = Literal["●", "!", "✓", "✗", "■", "◐", "○"]
Doing = Literal[
    "call", "thinking", "replying", "retrying", "subagents", "background",
    "needs_you", "crashed", "rebooted", "failed", "interrupted", "ready", "finished", "unreachable",
]  # fmt: skip

ACTION_WORDS: dict[CallAction, str] = {
    "command": "Run",
    "read": "Read",
    "edit": "Edit",
    "delete": "Delete",
    "search": "Search",
    "web": "Browse",
    "subagent": "Delegate",
    "todo": "Update todos",
    "question": "Ask",
    "plan": "Propose a plan",
    "job": "Check a job",
    "other": "Use",
}
ATTENTION_WORDS: dict[AttentionKind, str] = {
    "permission": "Needs permission",
    "question": "Has a question",
    "plan": "Needs plan approval",
    "quota": "Out of credit or quota",
    "sign_in": "Needs sign-in",
}
FAULT_WORDS: dict[Fault, str] = {
    "quota": "out of credit or quota",
    "sign_in": "not signed in",
    "rate_limit": "rate limited",
    "timeout": "timed out",
    "network": "connection lost",
    "server": "provider error",
    "empty_reply": "empty reply",
    "bad_request": "request refused",
    "other": "request failed",
}
DOING_WORDS: dict[Doing, str] = {
    "thinking": "Thinking",
    "replying": "Replying",
    "retrying": "Retrying",
    "subagents": "Subagents at work",
    "background": "IDLE · BG",
    "needs_you": "Needs you",
    "crashed": "Crashed",
    "rebooted": "Cut off by a reboot",
    "failed": "Failed",
    "interrupted": "Interrupted",
    "ready": "Ready",
    "finished": "Finished",
    "unreachable": "Machine unreachable",
}
LINE_TARGET_LENGTH = 60


class TodoCount(Struct, frozen=True):
    done: int
    total: int


class RecentAction(Struct):
    """A call. `outcome` and `seconds` are null until it ends."""

    id: Id
    tool: str
    action: CallAction
    target: Label
    started: Moment
    outcome: Outcome | None = None
    seconds: float | None = None


class Status(Struct, kw_only=True):
    """`line` puts the other fields in English. A view in another language words them itself.

    `seconds` is the length of the current or last turn. While `ticking`, a view counts on from `turn_started`.
    """

    mark: Mark
    doing: Doing
    action: CallAction | None = None
    attention: AttentionKind | None = None
    fault: Fault | None = None
    http_status: int | None = None
    target: Label | None = None
    step: int | None = None
    turn_started: Moment | None = None
    seconds: float | None = None
    ticking: bool = False
    todo: TodoCount | None = None
    current_todo: Label | None = None
    recent: list[RecentAction] = []
    line: Id = ""

    def __post_init__(self) -> None:
        # Derived on every construction, so the privacy door's copy is cut from the masked target.
        parts = [f"{self.mark} {self._headline()}"]
        if self.step:
            parts.append(f"step {self.step}" if self.ticking else f"{self.step} step{'s' * (self.step > 1)}")
        if self.seconds is not None:
            parts.append(clock(self.seconds))
        if self.todo:
            parts.append(f"todo {self.todo.done}/{self.todo.total}")
        self.line = " · ".join(parts)

    def _headline(self) -> str:
        if self.attention:
            words = ATTENTION_WORDS[self.attention]
        else:
            words = ACTION_WORDS[self.action] if self.action else DOING_WORDS[self.doing]
        if self.fault:
            return f"{words}: {fault_words(self.fault, self.http_status)}"
        return f"{words}: {one_line(self.target, LINE_TARGET_LENGTH)}" if self.target else words


def fault_words(fault: Fault, http_status: int | None) -> str:
    return FAULT_WORDS[fault] + (f" (HTTP {http_status})" if http_status else "")


def marker_words(event: Event, quote: Callable[[str], str]) -> str | None:
    """For an event that is told in one line. `quote` makes text from the log fit its place."""
    match event:
        case e.Job():
            return f"◐ Background job {event.status}: {quote(event.label)}"
        case e.Approval():
            return f"! Approval for {quote(event.tool or 'a call')}: {event.decision}"
        case e.Problem():
            return f"✗ Provider: {fault_words(event.fault, event.status)}{', retrying' * event.retrying}"
        case e.PermissionChange(alert=True):
            return f"! Switched to BYPASS ({quote(event.mode)})"
        case e.Compaction():
            return f"Context compacted: {event.before or '?'} → {event.after or '?'} tokens"
        case e.TurnEnd(reason="interrupted"):
            return "■ Interrupted"
        case e.Unreadable():
            return f"? Unreadable record: {event.damage.replace('_', ' ')}"
    return None


def clock(seconds: float) -> str:
    minutes, rest = divmod(max(0, int(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def one_line(text: str, length: int) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= length else flat[: length - 1] + "…"
