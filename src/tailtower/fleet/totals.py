"""What is summed over the whole fleet: search, usage, the digest and the status line."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Mapping

from msgspec.structs import replace

from tailtower.fleet import wire
from tailtower.fleet.copies import differing, without_copies
from tailtower.fleet.gathering import Gathering, shifted
from tailtower.fleet.local import Local
from tailtower.fleet.peers import Peers
from tailtower.fleet.searching import Searching, summed
from tailtower.model.asks import Overview
from tailtower.model.errors import TailtowerError
from tailtower.model.history import Digest
from tailtower.model.search import Masker, ScanStep, SearchAnswer, SearchQuery
from tailtower.model.session import Session, SessionList, list_order
from tailtower.model.usage import UsageQuery, UsageReport
from tailtower.model.usage_share import Gathered, UsageShare

# A ledger's sums are by quarter of an hour. Moved by whole ones, none comes to lie across a midnight.
USAGE_SHIFT_SECONDS = 900


class Totals:
    def __init__(self, local: Local, peers: Peers, outward: Callable[[], Masker], seconds: Callable[[], float]) -> None:
        self.outward = outward
        self._local, self._peers, self._seconds = local, peers, seconds

    async def search(self, query: SearchQuery, door: Masker) -> SearchAnswer:
        return await self._searching(query, door).search()

    async def scan(self, query: SearchQuery, door: Masker) -> AsyncGenerator[ScanStep, None]:
        return await self._searching(query, door).scan()

    async def usage(self, query: UsageQuery) -> UsageReport:
        """Filters stay here and meet only masked names, so they can neither leak nor probe."""
        gathering, name = self._gathering(query.host), self._peers.mirror.name
        members = [name, *gathering.hosts] if gathering.here and gathering.hosts else gathering.hosts
        shares = await self._shares(gathering, query, {host: set() for host in members})
        if itemized := differing(shares):
            again = await self._shares(gathering, query, itemized)
            silent = itemized.keys() - again.keys()
            shares = {host: share for host, share in (shares | again).items() if host not in silent}
        shares = without_copies(shares, set().union(*itemized.values()))
        theirs = {host: (share, _shift(gathering, host)) for host, share in shares.items() if host != name}
        gathered = Gathered(name, theirs, gathering.missing)
        return await self._local.usage(replace(query, host=gathering.host), gathered)

    async def digest(self, since: float | None, limit: int | None, host: str | None) -> Digest:
        gathering, known = self._gathering(host), self._peers.mirror.sessions

        async def ask(host: str) -> Digest:
            asked = wire.AskDigest(shifted(since, -gathering.shift(host)), limit)
            return await self._peers.one(host, asked, Digest)

        async def own() -> Digest:
            return await self._local.digest(since, limit) if gathering.here else Digest([], None)

        here, there = await asyncio.gather(own(), gathering.each(ask))
        digests = [here, *there.values()]
        # The mirror knows what can be steered from here.
        entries = [
            replace(entry, session=known.get(entry.session.id, entry.session))
            for digest in digests
            for entry in digest.entries
        ]
        entries.sort(key=lambda entry: list_order(entry.session))
        reading = [digest.indexing for digest in digests if digest.indexing]
        return Digest(entries[:limit], summed(reading) if reading else None, gathering.missing)

    async def _shares(
        self, gathering: Gathering, query: UsageQuery, itemized: Mapping[str, set[str]]
    ) -> dict[str, UsageShare]:
        """Of the members that `itemized` names. This machine's is first, and serves only to find copies in the rest."""
        name = self._peers.mirror.name

        async def ask(host: str) -> UsageShare:
            since, until = (shifted(moment, -_shift(gathering, host)) for moment in (query.since, query.until))
            asked = wire.AskUsage(query.by, since, until, frozenset(itemized[host]))
            return _checked(host, await self._peers.one(host, asked, UsageShare))

        async def own() -> dict[str, UsageShare]:
            unfiltered = UsageQuery(by=query.by, since=query.since, until=query.until)
            return {name: await self._local.usage_share(unfiltered, itemized[name])} if name in itemized else {}

        here, there = await asyncio.gather(own(), gathering.each(ask, among=itemized))
        return here | {host: there[host] for host in sorted(there)}

    def _searching(self, query: SearchQuery, door: Masker) -> Searching:
        return Searching(self._local, self._peers, self._gathering(query.host), query, door, self.outward())

    def _gathering(self, host: str | None) -> Gathering:
        return Gathering(self._peers.mirror, host, self._seconds())


def overview_of(unfinished: SessionList, named: Session | None, reading: bool) -> Overview:
    live = [session for session in unfinished.sessions if session.state != "finished"]
    longest = sorted(live, key=lambda session: session.attention.since if session.attention else math.inf)
    counts = dict(Counter(session.state for session in live))
    return Overview(named or next(iter(longest), None), counts, reading, unfinished.missing)


def _shift(gathering: Gathering, host: str) -> float:
    return round(gathering.shift(host) / USAGE_SHIFT_SECONDS) * USAGE_SHIFT_SECONDS


def _checked(host: str, share: UsageShare) -> UsageShare:
    """One member's faulty share must not fail the report."""
    sessions, models, projects = (range(len(one)) for one in (share.sessions, share.models, share.projects))
    if not (
        all(one.project is None or one.project in projects for one in share.sessions)
        and all(session in sessions and model in models for sums in share.sums.values() for session, model, *_ in sums)
    ):
        raise TailtowerError(f"{host} answers with usage that does not add up")
    return share
