"""What a source knows of a session besides its events."""

from typing import Literal

from msgspec import Struct

from tailtower.model.events import AttentionKind
from tailtower.model.session import Certainty, Permission, Via
from tailtower.model.usage import Credit, LimitWindow

IDLE = ("idle", "background")


class Facts(Struct, omit_defaults=True):
    """Standing facts from a log and its companions. The newest value of each wins.

    `parent` and `subagents` are native ids; either side may name the other. A `cwd_guessed` opens no files. `context`
    is for logs that say how full it is, and beats usage. `hints` are the decoder's word to its own source's signals.
    A subagent is `started_by` a call; `ended_delegations` says when its parent gave such a call up.
    `unknown` counts records by their unknown type. The tower sets `turn_open` and `written`, the last record's time.
    """

    cwd: str | None = None
    cwd_guessed: bool = False
    branch: str | None = None
    title: str | None = None
    parent: str | None = None
    subagents: list[str] = []
    started_by: str | None = None
    ended_delegations: dict[str, float] = {}
    model: str | None = None
    provider: str | None = None
    window: int | None = None
    context: int | None = None
    agent_version: str | None = None
    mode_confirmed: float | None = None
    queued: list[str] = []
    hints: dict[str, str] = {}
    unknown: dict[str, int] = {}
    limits: list[LimitWindow] = []
    credit: Credit | None = None
    turn_open: bool = False
    written: float = 0.0


class Notes(Struct, frozen=True):
    """What is said of a session outside its own files. It beats the log, except for `model`."""

    title: str | None = None
    cwd: str | None = None
    model: str | None = None
    permission: Permission | None = None


class Signal(Struct, frozen=True, kw_only=True):
    """What the machine says of a session's process.

    `alive` is None for a process that cannot be checked from here, and `sure` is false if process and session are
    only probably a pair. `status` is the process's own word, given at `since`; `background` is idle with a command
    still running, and `menu` hides whether it is busy. `sees_waits` says that a wait would show in this signal. A wait
    may name its `tool`, and have a `wait_certainty` of its own. `started` is when the process began. `remote` is
    the address of the daemon that runs the session. Of an `owned` process, its server may know the `permission`.

    The tower sets the rest: `idle_at`, when it last went idle; `gone`, when it was first missed; `died`, the same if it
    had been seen alive; and `lent`, for a parent's signal given to its subagent.
    """

    via: Via
    alive: bool | None
    pid: int | None = None
    sure: bool = True
    status: Literal["busy", "waiting", "idle", "background", "menu"] | None = None
    since: float | None = None
    sees_waits: bool = False
    waiting_for: AttentionKind | None = None
    tool: str | None = None
    wait_certainty: Certainty | None = None
    started: float | None = None
    remote: str | None = None
    owned: bool = False
    permission: Permission | None = None
    idle_at: float | None = None
    gone: float | None = None
    died: float | None = None
    lent: bool = False
