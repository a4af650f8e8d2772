"""The processes that a child starts for its tools."""

import asyncio
import time
from collections.abc import Callable, Iterable

from tailtower.control.owned.connection import Connection
from tailtower.processes.ending import Known

COUNT_SECONDS = 1
# A call's update may come after its process has started.
CALL_LEAD_SECONDS = 0.5


class ToolProcesses:
    def __init__(self, connection: Connection, helpers: tuple[str, ...]) -> None:
        self._connection, self._helpers = connection, helpers
        self._began: dict[str, float] = {}
        self._before_turn: list[Known] = []

    async def follow_turn(self, changed: Callable[[], None]) -> None:
        """Until cancelled. Once the child is dead, nothing but this count leads to its tools."""
        self._began, self._before_turn = {}, self._connection.family
        while True:
            await asyncio.sleep(COUNT_SECONDS)
            await self.count(changed)

    async def count(self, changed: Callable[[], None]) -> None:
        before = self._connection.family
        await self._connection.count_family()
        if self._connection.family != before:
            changed()

    def hear_of(self, call: str) -> None:
        self._began.setdefault(call, time.time())

    async def of(self, calls: Iterable[str]) -> list[Known]:
        """Those that began during these calls. Earlier ones are the agent's servers and background jobs."""
        connection, began = self._connection, [self._began[call] for call in calls if call in self._began]
        if not began:
            return []
        await connection.count_family()
        # Start times are on a clock of their own, which the child's start ties to this one.
        since = min(began) - CALL_LEAD_SECONDS - connection.spawned + connection.started
        new = (known for known in connection.family if known.birth >= since and known not in self._before_turn)
        return [known for known in new if not self._is_helper(known.pid)]

    def _is_helper(self, pid: int) -> bool:
        import psutil

        try:
            return psutil.Process(pid).name().removesuffix(".exe") in self._helpers
        except psutil.Error:
            return False
