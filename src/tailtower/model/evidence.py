"""What a source knows of a session besides its events."""

from typing import Literal

from msgspec import Struct

from tailtower.model.events import AttentionKind
from tailtower.model.session import Via


class Facts(Struct, omit_defaults=True):
    """Standing facts from a log and its companions. The newest value of each wins.

    `parent` is the native id of the session whose subagent this is. `unknown` counts records by their unknown type.
    """

    cwd: str | None = None
    branch: str | None = None
    title: str | None = None
    parent: str | None = None
    model: str | None = None
    provider: str | None = None
    window: int | None = None
    agent_version: str | None = None
    mode_confirmed: float | None = None
    queued: list[str] = []
    unknown: dict[str, int] = {}


class Signal(Struct, frozen=True, kw_only=True):
    """What the machine says of a session's process.

    `alive` is None for a process that cannot be checked from here. `status` is the process's own word, given at
    `since`; `background` is idle with a command still running. `sure` is false if process and session are only
    probably a pair. `started` and `gone` are when the process began and when it was first missed.
    `lent` marks a parent's signal applied to its subagent.
    """

    via: Via
    alive: bool | None
    pid: int | None = None
    sure: bool = True
    status: Literal["busy", "waiting", "idle", "background"] | None = None
    waiting_for: AttentionKind | None = None
    since: float | None = None
    started: float | None = None
    gone: float | None = None
    lent: bool = False
