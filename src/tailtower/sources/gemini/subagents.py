"""Subagents that were stopped. Their own logs just break off, but none outlives its parent's turn."""

from collections.abc import Mapping

from tailtower.model.evidence import Facts, Signal
from tailtower.sources.holders import CREATED
from tailtower.sources.source import Log

LEFT_TURN = "left turn"
"""The hint that says when a session last left a turn for good."""

_STOPPED = Signal(via="log", alive=None, status="idle")


class Subagents:
    """It remembers, since a parent and its subagents are not always asked about together."""

    def __init__(self) -> None:
        self._left: dict[str, float] = {}
        self._open: dict[str, tuple[str, float]] = {}

    def signals(self, logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        for log, facts in logs.items():
            if LEFT_TURN in facts.hints:
                self._left[log.native_id] = float(facts.hints[LEFT_TURN])
            if log.parent and facts.turn_open:
                self._open[log.native_id] = log.parent, float(facts.hints.get(CREATED, facts.written))
            else:
                self._open.pop(log.native_id, None)
        return {child: _STOPPED for child, (parent, began) in self._open.items() if began < self._left.get(parent, 0)}

    def forget(self, native_id: str) -> None:
        self._left.pop(native_id, None)
        self._open.pop(native_id, None)
