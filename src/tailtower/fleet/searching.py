"""Search and scan across the fleet. A hit must match under its own machine's masks, and again under the asker's."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Callable, Iterable

from msgspec.structs import astuple, replace

from tailtower.fleet.gathering import Gathering, shifted
from tailtower.fleet.local import Local
from tailtower.fleet.peers import Peers
from tailtower.fleet.wire import AskSearch
from tailtower.model.search import MOST_HITS, Hit, Masker, ScanStep, SearchAnswer, SearchQuery
from tailtower.model.session import Indexing

NOTHING = Indexing(0, 0, 0, 0)


class Searching:
    """It serves one query. `door` is the asker's view, and `outward` what all passes that leaves this machine."""

    def __init__(
        self, local: Local, peers: Peers, gathering: Gathering, query: SearchQuery, door: Masker, outward: Masker
    ) -> None:
        self._local, self._peers, self._gathering, self._door = local, peers, gathering, door
        self._query = query = replace(query, host=None)
        # With no text, this machine finds nothing, and still refuses a bad query.
        self._own_query = query if gathering.here else replace(query, text="")
        if gathering.hosts and outward.show(query, whole=True) != query:
            gathering.leave_out("not asked, since the search holds text that may not leave this machine")
        self._steps: dict[str | None, ScanStep] = {}

    async def search(self) -> SearchAnswer:
        async def hear(host: str) -> None:
            async for step in self._steps_of(host, scan=False):
                self._steps[host] = step

        asking = asyncio.create_task(self._gathering.each(hear))
        try:
            own = await self._local.search(self._own_query, self._door)
            await asking
        finally:
            asking.cancel()
        self._steps[None] = ScanStep(own.hits, (self._gathering.here and own.indexing) or NOTHING, own.more)
        step = self._merged(done=True)
        return SearchAnswer(step.hits, step.more, None if step.progress == NOTHING else step.progress, step.missing)

    async def scan(self) -> AsyncGenerator[ScanStep, None]:
        return self._scan(await self._local.scan(self._own_query, self._door))

    async def _scan(self, own: AsyncGenerator[ScanStep, None]) -> AsyncGenerator[ScanStep, None]:
        news = asyncio.Event()

        async def hear(host: str | None, steps: AsyncGenerator[ScanStep, None], alive: Callable[[], None]) -> None:
            async with contextlib.aclosing(steps):
                async for step in steps:
                    self._steps[host] = step
                    alive()
                    news.set()

        async def hear_member(host: str) -> None:
            async with self._gathering.asking(host) as deadline:
                clock, seconds = asyncio.get_running_loop().time, self._gathering.seconds
                await hear(host, self._steps_of(host, scan=True), lambda: deadline.reschedule(clock() + seconds))

        tasks = [asyncio.create_task(hear(None, own, lambda: None))]
        tasks += [asyncio.create_task(hear_member(host)) for host in self._gathering.hosts]
        for task in tasks:
            task.add_done_callback(lambda _: news.set())
        try:
            done = False
            while not done:
                await news.wait()
                news.clear()
                for task in filter(asyncio.Task.done, tasks):
                    task.result()  # It raises what that task did.
                done = all(task.done() for task in tasks)
                yield self._merged(done)
        finally:
            for task in tasks:
                task.cancel()

    async def _steps_of(self, host: str, scan: bool) -> AsyncGenerator[ScanStep, None]:
        """Where this machine's masks take hits away, it asks for more. A member's own `more` would give them away."""
        query, back = self._query, -self._gathering.shift(host)
        asked = replace(query, since=shifted(query.since, back), until=shifted(query.until, back))
        hits: list[Hit] = []
        while True:
            more = False
            async with contextlib.aclosing(self._peers.values(host, AskSearch(asked, scan), ScanStep)) as steps:
                async for step in steps:
                    if step.hits:
                        hits = await asyncio.to_thread(self._local.sift, query, self._door, step.hits)
                    more = step.more
                    yield ScanStep(hits, step.progress)
            if not more or len(hits) > query.limit or asked.limit >= MOST_HITS:
                return
            asked = replace(asked, limit=min(MOST_HITS, 4 * asked.limit + 1))

    def _merged(self, done: bool) -> ScanStep:
        steps, limit = self._steps.values(), self._query.limit
        hits = sorted((hit for step in steps for hit in step.hits), key=_age, reverse=True)
        more = len(hits) > limit or any(step.more for step in steps)
        return ScanStep(hits[:limit], summed(step.progress for step in steps), more, done, self._gathering.missing)


def summed(progress: Iterable[Indexing]) -> Indexing:
    return Indexing(*map(sum, zip(*map(astuple, (NOTHING, *progress)), strict=True)))


def _age(hit: Hit) -> tuple[float, str, int]:
    return hit.time, hit.session, hit.seq
