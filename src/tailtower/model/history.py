"""Summaries of a stretch of a session's events."""

from typing import Annotated, Literal

from msgspec import Struct

from tailtower.model.events import CallAction, Change, EndReason, Outcome, Tokens
from tailtower.model.fleet import Member
from tailtower.model.session import Indexing, Session
from tailtower.model.text import Clip, Id, Label, Moment


class Edit(Struct):
    """A change that went through. `seq` is its result's, and `call` the id of its call."""

    seq: int
    time: float
    call: Id | None
    change: Change
    clipped: bool = False


class EditPage(Struct):
    """Oldest first. Unless `before` is null, asking again with it gives older ones; a page can be empty meanwhile."""

    edits: list[Edit]
    before: int | None


class ActionCount(Struct):
    action: CallAction
    calls: int


class TurnSummary(Struct, kw_only=True):
    """The turn's events run from `first_seq` to `last_seq`. `reason` is null until it ends."""

    first_seq: int
    last_seq: int
    started: float
    seconds: float
    reason: EndReason | None
    models: list[str]
    actions: list[ActionCount]
    files: list[str]
    added: int
    removed: int
    failures: int
    tokens: Tokens | None
    cost_usd: float | None
    unpriced_tokens: int


class FileChanged(Struct):
    """`op` is the net effect."""

    ref: Id
    path: str
    op: Literal["edit", "create", "delete"]
    added: int
    removed: int


class Check(Struct):
    """A test or build command. `outcome` is null if it has no result."""

    command: Label
    time: Moment
    outcome: Outcome | None
    exit_code: int | None


class DigestEntry(Struct, kw_only=True):
    """What a session and its subagents did after `since`. If `partial`, the oldest of it is left out."""

    session: Session
    since: Moment
    files: list[FileChanged]
    check: Check | None
    failures: int
    cost_usd: float | None
    unpriced_tokens: int
    bypass_switches: int
    last_reply: Annotated[str, Clip(300)] | None
    partial: bool


class Digest(Struct):
    """In the order of the list of sessions. While `indexing`, some may be missing."""

    entries: list[DigestEntry]
    indexing: Indexing | None
    missing: list[Member] = []
