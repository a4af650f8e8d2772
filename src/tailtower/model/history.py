"""Summaries of a stretch of a session's events."""

from msgspec import Struct

from tailtower.model.events import CallAction, Change, EndReason, Tokens
from tailtower.model.text import Id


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
