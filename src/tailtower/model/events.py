"""What happened in a session, in terms common to all agents."""

from typing import Annotated, Any, Literal

from msgspec import Struct

from tailtower.model.text import Clip, HostedId, Id, Internal, Label, Moment, NotOnStream, Output, Prose

Author = Literal["person", "agent", "system"]
CallAction = Literal[
    "command", "read", "edit", "delete", "search", "web", "subagent", "todo", "question", "plan", "job", "other"
]
Outcome = Literal["ok", "failed", "rejected", "cancelled", "unknown"]
EndReason = Literal["completed", "interrupted", "failed", "cut"]
Tier = Literal["asks", "edits", "reviewer", "plan", "refuses", "bypass"]
AttentionKind = Literal["permission", "question", "plan", "quota", "sign_in"]
JobStatus = Literal["running", "completed", "failed", "killed"]
TodoStatus = Literal["pending", "in_progress", "completed"]
Fault = Literal["quota", "sign_in", "rate_limit", "timeout", "network", "server", "empty_reply", "bad_request", "other"]
Damage = Literal["malformed", "too_long", "too_deep", "bad_frame"]

FILE_ACTIONS: tuple[CallAction, ...] = ("read", "edit", "delete")
FAILURES: tuple[Outcome, ...] = ("failed", "rejected", "cancelled")


class Tokens(Struct, frozen=True, gc=False):
    """`input` leaves out cached tokens; `output` includes reasoning."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def total(self) -> int:
        return self.prompt + self.output


class Change(Struct):
    """One file's edit. `diff` holds unified hunks; a bare `@@` header means that line numbers are unknown.

    `ref` is the file's in the session's tree. The tower sets it.
    """

    path: str
    op: Literal["edit", "create", "delete"] = "edit"
    diff: Annotated[str, Clip(6000)] | None = None
    added: int = 0
    removed: int = 0
    ref: Id = ""


class TodoItem(Struct):
    text: Label
    status: TodoStatus


class BaseEvent(Struct, kw_only=True, tag_field="kind"):
    """A later event with the same `id` replaces this one and keeps its `seq`. `time` is in Unix seconds."""

    id: Id = ""
    seq: int = -1
    time: Moment = 0.0
    clipped: bool = False


class TurnStart(BaseEvent, tag="turn_start"):
    pass


class TurnEnd(BaseEvent, tag="turn_end"):
    """If `inferred`, no record says so, and the event that shows the turn to go on replaces this one."""

    reason: EndReason
    inferred: bool = False


class Prompt(BaseEvent, tag="prompt"):
    """`agent` is a parent agent and `system` the agent's own program. `queued` means typed during a turn."""

    text: Prose
    author: Author = "person"
    queued: bool = False
    images: int = 0


class Reply(BaseEvent, tag="reply"):
    """Markdown. `cut` means that it stopped short: interrupted, or out of output tokens."""

    text: Prose
    cut: bool = False


class Thinking(BaseEvent, tag="thinking"):
    text: Annotated[str, Clip(2000)]


class Call(BaseEvent, tag="call"):
    """`target` is the command, path, pattern or question; `input` holds the arguments that no other field shows.

    `within` are the paths and globs that a search looks in. They tell the privacy door where its hits come from.
    """

    tool: str
    action: CallAction
    target: Annotated[str, Clip(2000)] = ""
    description: Label | None = None
    input: Annotated[dict[str, Any], Clip(2000)] | None = None
    changes: tuple[Change, ...] = ()
    within: Annotated[tuple[str, ...], Internal()] = ()


class Result(BaseEvent, tag="result"):
    """`call` is the id of its call, whose tool, action, target and `within` it repeats.

    A change without a diff went as the call proposed. `subagent` is the id of a session that the call started.
    """

    call: Id | None
    tool: str
    action: CallAction
    target: Label
    outcome: Outcome = "ok"
    exit_code: int | None = None
    output: Output = ""
    changes: tuple[Change, ...] = ()
    subagent: HostedId | None = None
    seconds: float | None = None
    within: Annotated[tuple[str, ...], Internal()] = ()


class Job(BaseEvent, tag="job"):
    """A background command. It is replaced when it ends. `output_path` is set when its output can be followed."""

    label: Label
    call: Id | None = None
    status: JobStatus = "running"
    exit_code: int | None = None
    output_path: str | None = None
    ended: Moment | None = None


class Todos(BaseEvent, tag="todo"):
    """The whole list, as it now stands."""

    items: list[TodoItem]


class Usage(BaseEvent, tag="usage"):
    """What one model request used. `side` requests (a summary, a web search) say nothing about the context.

    `metered` is false on a local or account route, where list prices do not apply. `cost_usd` is null if unpriced,
    or if it is `inherited`: a fork's copy of what another session paid for.
    """

    reply: Annotated[str, Internal()] = ""
    model: str | None = None
    provider: str | None = None
    tokens: Tokens = Tokens()
    cache_write_1h: int = 0
    web_searches: int = 0
    fast: bool = False
    region: str | None = None
    metered: bool = True
    side: bool = False
    inherited: bool = False
    cost_usd: float | None = None


class Compaction(BaseEvent, tag="compaction"):
    """`before` and `after` are the tokens in the context."""

    trigger: Literal["manual", "auto"] | None = None
    before: int | None = None
    after: int | None = None


class Problem(BaseEvent, tag="problem"):
    """A fault of the model's provider. The provider's own text is never kept: it can quote keys and accounts."""

    fault: Fault
    status: int | None = None
    retrying: bool = False


class PermissionChange(BaseEvent, tag="permission"):
    """`mode` is the agent's own name for it. `alert` marks a switch to bypass in mid-run."""

    mode: Label
    tier: Tier | None = None
    alert: bool = False


class Approval(BaseEvent, tag="approval"):
    """The agent asked a person whether a call may run. It is replaced when decided."""

    tool: str | None = None
    call: Id | None = None
    reason: Annotated[Label | None, NotOnStream()] = None
    decision: Literal["pending", "approved", "rejected", "cancelled"] = "pending"


class Notice(BaseEvent, tag="notice"):
    """Text from the agent's own program: a built-in command, its output, a summary."""

    text: Output


class Unreadable(BaseEvent, tag="unreadable"):
    """A line or frame that was passed over."""

    damage: Damage


class Inherited(BaseEvent, tag="inherited"):
    """All before this is history that a fork copied from another session."""


Event = (
    TurnStart
    | TurnEnd
    | Prompt
    | Reply
    | Thinking
    | Call
    | Result
    | Job
    | Todos
    | Usage
    | Compaction
    | Problem
    | PermissionChange
    | Approval
    | Notice
    | Unreadable
    | Inherited
)


def id_of(seq: int) -> str:
    return f"e{seq}"


def seq_of(event_id: str) -> int:
    return int(event_id[1:])
