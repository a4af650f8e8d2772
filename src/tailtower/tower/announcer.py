"""Tells subscribers of changed sessions: a new state at once, and a busy session's counts ten times a second."""

import asyncio
from collections.abc import Iterable
from typing import NamedTuple

from tailtower.model.updates import SessionChanged
from tailtower.state.verdict import Verdict
from tailtower.tower.board import Board
from tailtower.tower.hub import Hub
from tailtower.tower.portrait import Portraits

PAUSE_SECONDS = 0.1
# With many busy sessions, each is announced less often.
MOST_A_SECOND = 100


class _Rest(NamedTuple):
    announced: Verdict
    timer: asyncio.TimerHandle


class Announcer:
    def __init__(self, hub: Hub, board: Board, portraits: Portraits) -> None:
        self._hub, self._board, self._portraits = hub, board, portraits
        self._resting: dict[str, _Rest] = {}
        self._owed: set[str] = set()

    def announce(self, log_ids: Iterable[str]) -> None:
        """A parent shows its subagents' states and cost, so it changes with them."""
        for log_id in {relative for one in log_ids for relative in (one, *self._board.ancestors(one))}:
            resting = self._resting.get(log_id)
            if resting and resting.announced == self._board.verdicts.get(log_id):
                self._owed.add(log_id)
            else:
                self._publish(log_id)

    def close(self) -> None:
        for _, timer in self._resting.values():
            timer.cancel()

    def _publish(self, log_id: str) -> None:
        self._owed.discard(log_id)
        if resting := self._resting.pop(log_id, None):
            resting.timer.cancel()
        if verdict := self._board.verdicts.get(log_id):
            self._hub.publish(SessionChanged(self._portraits.of(log_id)))
            pause = min(1, max(PAUSE_SECONDS, len(self._resting) / MOST_A_SECOND))
            self._resting[log_id] = _Rest(verdict, asyncio.get_running_loop().call_later(pause, self._rested, log_id))

    def _rested(self, log_id: str) -> None:
        del self._resting[log_id]
        if log_id in self._owed:
            self._publish(log_id)
