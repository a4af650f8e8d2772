"""What the decoder remembers between records."""

from typing import Any

from tailtower.model.events import Compaction, Result, Usage
from tailtower.sources.decoder import DecoderState

Step = tuple[str, dict[str, Any]]


class CodexState(DecoderState):
    # The thread. A `hidden` one is the reviewer's, and names no parent to be listed under.
    created: float | None = None
    new_dialect: bool = False
    delegated: bool = False
    reviewing: bool = False
    hidden: bool = False
    forked: bool = False
    copying: bool = False
    own_from: int | None = None
    marks_turns: bool = False
    asks_person: bool = False
    unattended: bool = False

    # The turn.
    prompted: bool = False
    answered: bool = False
    mail_is_task: bool = False

    # Usage. `total` is the running total last seen, and `itemized` says that each response has a record of its own.
    model: str | None = None
    provider: str | None = None
    fast: bool = False
    on_plan: bool = False
    at_limit: bool = False
    itemized: bool = False
    total: int | None = None
    usage: Usage | None = None
    context: int | None = None
    compaction: Compaction | None = None

    # Calls. `scripts` holds each running script's steps to come, and `unsettled` results that an item may yet correct.
    scripts: dict[str, list[Step]] = {}
    unsettled: dict[str, Result] = {}
    escalated: str | None = None
