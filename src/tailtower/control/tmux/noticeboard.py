"""What outlasts an action: held messages, alerts, and the tasks that see to them."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any, NamedTuple, TypeVar

from tailtower.model.steering import Obstacle
from tailtower.tower.tower import Tower

T = TypeVar("T")


class Held(NamedTuple):
    texts: tuple[str, ...]
    by: Obstacle


class Alert(NamedTuple):
    text: str
    time: float


class Noticeboard:
    def __init__(self, tower: Tower) -> None:
        self.held: dict[str, Held] = {}
        self.alerts: dict[str, Alert] = {}
        self._tower = tower
        self._tasks: set[asyncio.Task[Any]] = set()

    def hold(self, session_id: str, held: Held | None) -> None:
        before = self.held.pop(session_id, None)
        if held:
            self.held[session_id] = held
        if held != before:
            self._tower.announce(session_id)

    def alert(self, session_id: str, text: str) -> None:
        before = self.alerts.get(session_id)
        self.alerts[session_id] = Alert(f"{before.text}\n{text}" if before else text, time.time())
        self._tower.announce(session_id)

    def dismiss(self, session_id: str) -> None:
        if self.alerts.pop(session_id, None):
            self._tower.announce(session_id)

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
