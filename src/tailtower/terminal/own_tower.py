"""A tower that `top` keeps current by itself, for as long as there is no server."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from functools import partial

from tailtower.app.running import Running
from tailtower.config.live import LiveConfig
from tailtower.model.fleet import MachineNames
from tailtower.model.protocols import Sessions
from tailtower.model.session import EventPage, SessionList, SessionQuery
from tailtower.model.text import PrivacyLevel
from tailtower.model.updates import Numbered
from tailtower.privacy.door import Door, shown_updates
from tailtower.server.doors import Doors
from tailtower.tower.lasting import lasting
from tailtower.tower.lookout import Lookout
from tailtower.tower.tower import Tower

LOOK_SECONDS = 1


class OwnLine:
    running: Running | None = None

    def __init__(
        self,
        sessions: Sessions,
        config: LiveConfig,
        level: PrivacyLevel,
        others: Callable[[], MachineNames] = MachineNames,
    ) -> None:
        self._sessions = sessions
        doors = Doors(config, flags={}, tokens=())
        doors.other_machines = others
        self._door = partial(doors, level)

    async def query(self, query: SessionQuery) -> SessionList:
        return self._door().show(await self._sessions.query(query))

    async def events(self, ref: str, limit: int) -> EventPage:
        return self._door().show(await self._sessions.events(ref, limit))

    async def subscribe(self, refs: Sequence[str], after: str | None) -> AsyncGenerator[Numbered, None]:
        return shown_updates(await self._sessions.subscribe(refs, after), self._door)


@contextlib.asynccontextmanager
async def own_tower(level: PrivacyLevel, find_server: Callable[[], Awaitable[object]]) -> AsyncIterator[OwnLine]:
    """Its streams end once a server is found, which then takes over the cache."""

    async def make_way() -> None:
        while not await find_server():  # noqa: ASYNC110
            await asyncio.sleep(LOOK_SECONDS)
        tower.hub.close()

    config = LiveConfig()
    Door(level, config.current.privacy).mask("")  # With a broken rule, each new try would read every log in vain.
    with lasting():
        tower = Tower(config.current)
    tasks = [asyncio.create_task(Lookout(tower, config).run()), asyncio.create_task(make_way())]
    tasks[0].add_done_callback(lambda _: tower.hub.close())  # Nothing may look live that is not kept current.
    try:
        if config.current.fleet.url:
            from tailtower.app.guest import as_guest

            async with as_guest(tower, lambda: config.current) as fleet:
                yield OwnLine(fleet, config, level, fleet.machine_names)
        else:
            yield OwnLine(tower, config, level)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        await tower.close()
        for task in tasks:
            if not task.cancelled():
                task.result()
