"""The sessions of every member, as the `Sessions` protocol gives them."""

import asyncio
import contextlib
import heapq
from collections.abc import AsyncGenerator, Sequence
from operator import itemgetter
from types import NoneType
from typing import NamedTuple

from msgspec.structs import replace

from tailtower.fleet import wire
from tailtower.fleet.failures import UnreachableError
from tailtower.fleet.following import Following
from tailtower.fleet.gathering import Gathering
from tailtower.fleet.local import Local
from tailtower.fleet.names import names_of
from tailtower.fleet.peers import Peers
from tailtower.fleet.totals import Totals, overview_of
from tailtower.model.asks import Overview
from tailtower.model.errors import NotFoundError
from tailtower.model.files import FileText, Folder, SessionFiles, Where
from tailtower.model.fleet import MachineNames, Member, hosted
from tailtower.model.history import Digest
from tailtower.model.names import resolve
from tailtower.model.search import Masker, ScanStep, SearchAnswer, SearchQuery
from tailtower.model.session import EventPage, JobOutput, Place, Session, SessionList, SessionQuery, list_order
from tailtower.model.updates import Numbered
from tailtower.model.usage import UsageQuery, UsageReport


class Found(NamedTuple):
    """`ref` is what its own machine calls the session. `host` is None for this one."""

    host: str | None
    ref: str


class Fleet:
    def __init__(self, local: Local, peers: Peers, totals: Totals, names: MachineNames) -> None:
        self._totals, self._names = totals, names
        self.following = Following(peers, local.hub)
        self._local, self._peers, self._mirror = local, peers, peers.mirror

    async def find(self, ref: str) -> Found:
        """A name with no `@host` that fits a session here exactly means that one."""
        remote, (own, at, host) = self._mirror.sessions, ref.rpartition("@")
        if ref in remote:
            return Found(host, own)
        if at and host.casefold() == self._mirror.name:
            return Found(None, own)
        if at and (peer := self._mirror.peers.get(host.casefold())):
            names = {one.id: one.nickname for one in peer.listings.values() if one.nickname}
            return Found(peer.name, resolve(own, peer.listings, names))
        nicknames: dict[str, str | None] = {}
        with contextlib.suppress(NotFoundError):
            here = await self._local.get(ref)
            if ref in (here.id, here.native_id, here.nickname):
                return Found(None, here.id)
            nicknames[here.id] = here.nickname
        for peer in self._mirror.peers.values():
            nicknames |= {hosted(one.id, peer.name): one.nickname for one in peer.listings.values()}
        found = resolve(ref, nicknames, {one: name for one, name in nicknames.items() if name})
        return await self.find(found) if found in remote else Found(None, found)

    async def query(self, query: SessionQuery) -> SessionList:
        gathering = Gathering(self._mirror, query.host)
        query, missing = replace(query, host=gathering.host), gathering.missing
        last = None if query.limit is None else query.offset + query.limit
        here = SessionList([], 0, None)
        if query.host in (None, self._mirror.name):
            here = await self._local.query(replace(query, offset=0, limit=last, host=None))
        peers = [peer for peer in self._mirror.peers.values() if query.host in (None, peer.name)]
        there = [match for peer in peers for match in peer.matching(query)]
        first = heapq.nsmallest(len(there) if last is None else last, there, key=itemgetter(0))
        found = [*here.sessions, *(peer.show(listing) for _, peer, listing in first)]
        shown = sorted(found, key=list_order)[query.offset : last]
        return SessionList(shown, here.total + len(there), here.indexing, missing)

    async def get(self, ref: str) -> Session:
        host, own = await self.find(ref)
        return self._mirror.sessions[hosted(own, host)] if host else await self._local.get(own)

    async def events(self, ref: str, limit: int, before: int | None = None) -> EventPage:
        host, own = await self.find(ref)
        if host is None:
            return await self._local.events(own, limit, before)
        return await self._peers.one(host, wire.AskEvents(own, limit, before), EventPage)

    async def search(self, query: SearchQuery, door: Masker) -> SearchAnswer:
        return await self._totals.search(query, door)

    async def scan(self, query: SearchQuery, door: Masker) -> AsyncGenerator[ScanStep, None]:
        return await self._totals.scan(query, door)

    async def usage(self, query: UsageQuery) -> UsageReport:
        return await self._totals.usage(query)

    async def digest(self, since: float | None, limit: int | None = None, host: str | None = None) -> Digest:
        return await self._totals.digest(since, limit, host)

    async def overview(self, ref: str | None, host: str | None = None) -> Overview:
        listed = await self.query(SessionQuery(active_since=float("inf"), host=host))
        named = None if ref is None else await self.get(ref)
        return overview_of(listed, named, listed.indexing is not None and (await self._local.overview(None)).reading)

    def machine_names(self) -> MachineNames:
        self._names = names_of(self._mirror.peers.values(), self._names)
        return self._names

    async def job_output(self, ref: str, job: str) -> JobOutput:
        host, own = await self.find(ref)
        if host is None:
            return await self._local.job_output(own, job)
        return await self._peers.one(host, wire.AskJobOutput(own, job), JobOutput)

    async def files(self, ref: str) -> SessionFiles:
        host, own = await self.find(ref)
        if host is None:
            return await self._local.files(own)
        return await self._peers.one(host, wire.AskFiles(own), SessionFiles)

    async def folder(self, ref: str, where: Where) -> Folder:
        host, own = await self.find(ref)
        if host is None:
            return await self._local.folder(own, where)
        return await self._peers.one(host, wire.AskFolder(own, where), Folder)

    async def file(self, ref: str, where: Where) -> FileText:
        host, own = await self.find(ref)
        if host is None:
            return await self._local.file(own, where)
        return await self._peers.one(host, wire.AskFile(own, where), FileText)

    async def set_nickname(self, ref: str, nickname: str | None) -> Session:
        host, own = await self.find(ref)
        if host is None:
            return await self._local.set_nickname(own, nickname)
        named = await self._peers.one(host, wire.AskNickname(own, self._totals.outward().show(nickname)), Session)
        return replace(await self.get(named.id), nickname=named.nickname, title=named.title)

    async def mark_seen(self, refs: Sequence[str]) -> None:
        by_host: dict[str | None, list[str]] = {}
        for ref in refs:
            host, own = await self.find(ref)
            by_host.setdefault(host, []).append(own)
        marks = [
            self._peers.one(host, wire.AskSeen(ids), NoneType) if host else self._local.mark_seen(ids)
            for host, ids in by_host.items()
        ]
        failures = [one for one in await asyncio.gather(*marks, return_exceptions=True) if one]
        # A machine that is away does not keep the others' sessions from being marked.
        for failure in failures:
            if len(failures) == len(marks) or not isinstance(failure, UnreachableError):
                raise failure

    async def places(self) -> Sequence[Place]:
        return await self._local.places()

    async def members(self) -> Sequence[Member]:
        return self._mirror.members()

    async def subscribe(self, refs: Sequence[str], after: str | None = None) -> AsyncGenerator[Numbered, None]:
        here, there = set[str](), set[str]()
        for ref in refs:
            try:
                host, own = await self.find(ref)
            except NotFoundError:
                # A full id may be followed before its session is known.
                (there if "@" in ref else here).add(self._local.identify(ref))
            else:
                if host:
                    there.add(hosted(own, host))
                else:
                    here.add(self._local.identify(own))
        await self.following.begin(there)
        return self._local.hub.subscribe(here | there, after)
