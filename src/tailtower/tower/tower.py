"""The local machine's sessions, as the `Sessions` protocol gives them."""

import asyncio
import heapq
import re
import time
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from tailtower.model.asks import Overview
from tailtower.model.errors import BadRequestError, NotFoundError
from tailtower.model.events import Job, seq_of
from tailtower.model.files import FileText, Folder, SessionFiles, Where
from tailtower.model.fleet import Member, only_here
from tailtower.model.names import LONGEST_NICKNAME, resolve
from tailtower.model.search import Hit, Masker, ScanStep, SearchAnswer, SearchQuery
from tailtower.model.session import EventPage, JobOutput, Place, Session, SessionList, SessionQuery
from tailtower.model.updates import Numbered
from tailtower.model.usage import UsageQuery, UsageReport
from tailtower.tower.upkeep import Upkeep

if TYPE_CHECKING:
    from tailtower.model.history import Digest
    from tailtower.model.usage_share import Gathered, UsageShare
    from tailtower.tower.search.finder import Finder

# A longer list lets live updates through in between.
PORTRAITS_AT_ONCE = 300
DAY = 86400
T = TypeVar("T")


class Tower(Upkeep):
    """Answers from what `Upkeep` holds."""

    async def settle(self, ref: str | None = None) -> None:
        """Returns once every log has been read, or every log that can bear on the state of the session `ref`."""
        if ref is not None and self.index.backlog.progress:
            log_id = await self._read(ref)
            while (parent := self.board.parent(log_id)) and parent not in self.board.verdicts:
                log_id = await self._read(parent)
            # Only its own log may tell that another session is a subagent of this one, and still at work.
            started = self.index.entries[log_id].summary.work.started or 0
            since = started if log_id in self.board.unsettled else time.time() - DAY
            self.index.backlog.drop_older(since * 1e9)
        await self.index.backlog.wait_for_all()
        await self.indexer.catch_up(patient=True)
        self._announcer.announce(self._collisions.update(time.time()))

    async def query(self, query: SessionQuery) -> SessionList:
        only_here(query.host)
        found = self.board.matching(query)
        last = len(found) if query.limit is None else query.offset + query.limit
        shown = [log_id for *_, log_id in heapq.nsmallest(last, found)[query.offset :]]
        listed = SessionList([], len(found), self.indexer.progress())
        for start in range(0, len(shown), PORTRAITS_AT_ONCE):
            if start:
                await asyncio.sleep(0)
            listed.sessions += filter(None, map(self.portrait, shown[start : start + PORTRAITS_AT_ONCE]))
        return listed

    async def get(self, ref: str) -> Session:
        return self.portraits.of(await self._read(ref))

    async def overview(self, ref: str | None, host: str | None = None) -> Overview:
        only_here(host)
        named, board = None if ref is None else await self._read(ref), self.board
        found = [log_id for *_, log_id in sorted(board.matching(SessionQuery(active_since=float("inf"))))]
        waits = [(wait.since, log_id) for log_id in found if (wait := board.verdicts[log_id].attention)]
        lead = named or (min(waits)[1] if waits else next(iter(found), None))
        counts = dict(Counter(board.verdicts[log_id].state for log_id in found))
        return Overview(self.portraits.of(lead) if lead else None, counts, self.index.backlog.progress is not None)

    async def events(self, ref: str, limit: int, before: int | None = None) -> EventPage:
        return await self.index.page(self._resolve(ref), limit, before)

    async def search(self, query: SearchQuery, door: Masker) -> SearchAnswer:
        only_here(query.host)
        return await self._finder().search(query, door)

    async def scan(self, query: SearchQuery, door: Masker) -> AsyncGenerator[ScanStep, None]:
        only_here(query.host)
        return self._finder().scan(query, door)

    def sift(self, query: SearchQuery, door: Masker, hits: Sequence[Hit]) -> list[Hit]:
        from tailtower.tower.search.hits import sifted

        return sifted(query, door, hits)

    async def digest(self, since: float | None, limit: int | None = None, host: str | None = None) -> "Digest":
        from tailtower.history.digest import digest

        only_here(host)
        return await digest(self, since, limit)

    async def usage(self, query: UsageQuery, gathered: "Gathered | None" = None) -> UsageReport:
        if gathered:
            from tailtower.tower.usage.sharing import fleet_report

            return await self._from_ledger(partial(fleet_report, gathered), query, in_fleet=True)
        from tailtower.tower.usage.report import report

        only_here(query.host)
        return await self._from_ledger(report, query)

    async def usage_share(self, query: UsageQuery, itemized: Collection[str] = ()) -> "UsageShare":
        from tailtower.tower.usage.sharing import share_of

        return await self._from_ledger(share_of, query, itemized)

    async def _from_ledger(
        self, make: Callable[..., T], query: UsageQuery, itemized: Collection[str] = (), in_fleet: bool = False
    ) -> T:
        from tailtower.tower.usage.report import Setting, from_ledger

        await self.records.save()  # What is unwritten would be summed from a copy of all its session's rows.
        titles, reading = self.titles() if query.by == "session" else {}, self.index.backlog.progress is not None
        setting = Setting(self._sources, set(self.index.logs), titles, self.index.refs, reading, itemized, in_fleet)
        folder, unwritten = self.records.data_folder, self.records.unwritten()
        return await asyncio.to_thread(from_ledger, make, folder, unwritten, self.index.prices, query, setting)

    def titles(self) -> dict[str, str | None]:
        return {log_id: self.portraits.title(log_id) for log_id in self.index.entries} | self._marks.nicknames

    async def job_output(self, ref: str, job: str, closed: Sequence[str] = ()) -> JobOutput:
        log_id, is_id = await self._read(ref), re.fullmatch(r"e[0-9]{1,18}", job)
        for event in (await self.events(log_id, 1, seq_of(job) + 1)).events if is_id else ():
            if (
                isinstance(event, Job)
                and event.id == job
                and (output := self.workspaces.job_output(log_id, event, closed))
            ):
                return output
        raise NotFoundError("that job has no output to show")

    async def files(self, ref: str) -> SessionFiles:
        return self.workspaces.overview(await self._read(ref))

    async def folder(self, ref: str, where: Where, closed: Sequence[str] = ()) -> Folder:
        return await self.workspaces.folder(await self._read(ref), where, closed)

    async def file(self, ref: str, where: Where, closed: Sequence[str] = ()) -> FileText:
        return await self.workspaces.file(await self._read(ref), where, closed)

    async def set_nickname(self, ref: str, nickname: str | None) -> Session:
        log_id, nickname = await self._read(ref), " ".join((nickname or "").split()) or None
        if len(nickname or "") > LONGEST_NICKNAME:
            raise BadRequestError(f"a nickname can have {LONGEST_NICKNAME} characters at most")
        if re.search(r"[\ud800-\udfff]", nickname or ""):
            raise BadRequestError("the nickname is not valid text")
        self._announcer.announce(self._marks.name(log_id, nickname))
        return self.portraits.of(log_id)

    async def mark_seen(self, refs: Sequence[str]) -> None:
        until = {}
        for log_id in [await self._read(ref) for ref in refs]:
            family = (self.index.entries[member].summary for member in (log_id, *self.board.descendants(log_id)))
            turn = self.index.entries[log_id].summary.work.turn
            until[log_id] = max((turn and turn.ended) or 0, *(summary.updated or 0 for summary in family))
        self._announcer.announce(self._marks.see(until))

    async def places(self) -> Sequence[Place]:
        return self.catalog.places()

    async def members(self) -> Sequence[Member]:
        return ()

    async def subscribe(self, refs: Sequence[str], after: str | None = None) -> AsyncGenerator[Numbered, None]:
        return self.hub.subscribe(set(map(self.identify, refs)), after)

    def identify(self, ref: str) -> str:
        """A full id stands even before its log exists."""
        return ref if self._awaited(ref) else self._resolve(ref)

    def ids(self) -> list[str]:
        """Every log's, read or not, with those that may still change last."""
        return sorted(self.index.logs, key=self.board.unsettled.__contains__)

    def portrait(self, log_id: str) -> Session | None:
        """None until its log has been read."""
        return self.portraits.of(log_id) if log_id in self.board.verdicts else None

    async def _read(self, ref: str) -> str:
        """A session's id, once its log has been read."""
        log_id = self._resolve(ref)
        await self.index.backlog.wait_for(log_id)
        if log_id not in self.board.verdicts:
            raise NotFoundError(f"the log of {log_id} is gone")
        return log_id

    def _finder(self) -> "Finder":
        from tailtower.tower.search.finder import Finder

        return Finder(self.index, self.indexer, self.portraits, self._sources)

    def _awaited(self, ref: str) -> bool:
        return ref.partition(":")[0] in self._sources and not any(known.startswith(ref) for known in self.index.logs)

    def _resolve(self, ref: str) -> str:
        return resolve(ref, self.index.logs, self._marks.nicknames)
