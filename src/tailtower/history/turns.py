"""One turn, summed up."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import astuple

from tailtower.history.edits import changes_made
from tailtower.history.pages import backwards, forwards
from tailtower.model.errors import NotFoundError
from tailtower.model.events import (
    FAILURES,
    Call,
    CallAction,
    EndReason,
    Event,
    Result,
    Tokens,
    TurnEnd,
    TurnStart,
    Usage,
)
from tailtower.model.history import ActionCount, TurnSummary
from tailtower.model.protocols import Sessions


class TurnTally:
    def __init__(self, start: TurnStart) -> None:
        self._start = start
        self._last: Event = start
        self._reason: EndReason | None = None
        self._actions: Counter[CallAction] = Counter()
        self._open_calls: dict[str | None, Call] = {}
        self._usage: dict[str, Usage] = {}
        self._files: dict[str, None] = {}
        self._added = self._removed = self._failures = 0

    def add(self, event: Event) -> None:
        # A reply's usage may be written just after its turn's end; nothing else that follows belongs to it.
        if isinstance(event, Usage) and not event.inherited:
            self._usage[event.reply or event.id] = event
        if self._reason:
            return
        self._last = event
        if isinstance(event, TurnEnd):
            self._reason = event.reason
        elif isinstance(event, Call):
            self._actions[event.action] += 1
            self._open_calls[event.id] = event
        elif isinstance(event, Result):
            self._failures += event.outcome in FAILURES
            for change in changes_made(self._open_calls.pop(event.call, None), event):
                self._files[change.path] = None
                self._added += change.added
                self._removed += change.removed

    def summary(self) -> TurnSummary:
        usages = self._usage.values()
        return TurnSummary(
            first_seq=self._start.seq,
            last_seq=self._last.seq,
            started=self._start.time,
            seconds=max(0.0, self._last.time - self._start.time),
            reason=self._reason,
            models=list(dict.fromkeys(usage.model for usage in usages if usage.model)),
            actions=[ActionCount(action, calls) for action, calls in self._actions.most_common()],
            files=list(self._files),
            added=self._added,
            removed=self._removed,
            failures=self._failures,
            tokens=_tokens_of(usages) if usages else None,
            cost_usd=cost_of(usages),
            unpriced_tokens=unpriced_tokens_of(usages),
        )


def cost_of(usages: Iterable[Usage]) -> float | None:
    costs = [usage.cost_usd for usage in usages if usage.cost_usd is not None]
    return sum(costs) if costs else None


def unpriced_tokens_of(usages: Iterable[Usage]) -> int:
    return sum(usage.tokens.total for usage in usages if usage.cost_usd is None)


def _tokens_of(usages: Iterable[Usage]) -> Tokens:
    by_kind = zip(*(astuple(usage.tokens) for usage in usages), strict=True)
    return Tokens(*map(sum, by_kind))


async def summarise_turn(sessions: Sessions, session_id: str, seq: int) -> TurnSummary:
    """The turn that the event `seq` is in, or follows."""
    async for event in backwards(sessions, session_id, seq + 1):
        if isinstance(event, TurnStart):
            return await _tally_from(sessions, session_id, event)
    raise NotFoundError(f"no turn holds event {seq}")


async def _tally_from(sessions: Sessions, session_id: str, start: TurnStart) -> TurnSummary:
    tally = TurnTally(start)
    async for page in forwards(sessions, session_id, start.seq + 1):
        for event in page.events:
            if isinstance(event, TurnStart):
                return tally.summary()
            tally.add(event)
    return tally.summary()
