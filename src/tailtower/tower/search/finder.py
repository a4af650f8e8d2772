"""Answers searches from the index, and scans from the logs."""

import asyncio
import contextlib
import sqlite3
import threading
import time
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Collection, Iterator
from concurrent.futures import BrokenExecutor
from itertools import islice, takewhile
from pathlib import Path

from msgspec.structs import replace

from tailtower.model.errors import BadRequestError, NotFoundError
from tailtower.model.events import Event, id_of
from tailtower.model.search import INDEXED_KINDS, SCANNED_KINDS, Hit, Masker, ScanStep, SearchAnswer, SearchQuery
from tailtower.model.session import Indexing
from tailtower.store.texts import Candidate, open_texts
from tailtower.tower.index import Index
from tailtower.tower.portrait import Portraits
from tailtower.tower.readers.base import NotReadyError
from tailtower.tower.search.hits import Found, Sieve, is_meant
from tailtower.tower.search.indexer import Indexer
from tailtower.tower.search.scanning import Hands, Piece, pieces_of
from tailtower.tower.search.screen import patterns_for, phrase_screen

# Less is searched sooner than a screen is made.
SCREENED_BYTES, UNSCREENED_ROWS = 8 << 20, 3000
SCREENED_TOGETHER = 32
STEP_SECONDS = 0.2


class Finder:
    def __init__(self, index: Index, indexer: Indexer, portraits: Portraits, agents: Collection[str]) -> None:
        self._index, self._indexer, self._portraits, self._agents = index, indexer, portraits, agents

    async def search(self, query: SearchQuery, door: Masker) -> SearchAnswer:
        sieve, indexer = Sieve(query, INDEXED_KINDS, door), self._indexer
        if sieve.kinds.intersection(SCANNED_KINDS):
            raise BadRequestError("thinking and tool output are not indexed: scan for them")
        if not indexer.enabled:
            raise BadRequestError("the search index is switched off (search.index): scan the logs instead")
        await indexer.catch_up()
        indexing, logs = indexer.progress(), self._chosen(query, sieve)
        # What the index holds of these may be out of date. `indexing` owns up to them, or else they are read here.
        behind = logs & indexer.outdated()
        indexed = await self._from_index(sieve, logs - behind)
        if indexed is None:
            behind = logs
        found = [*(indexed or ()), *self._titles(sieve, logs)]
        if not indexing or indexed is None:
            async for _ in self._read(sieve, behind, found):
                pass
        found = sieve.newest(found)
        return SearchAnswer(self._hits(found[: query.limit]), len(found) > query.limit, indexing)

    def scan(self, query: SearchQuery, door: Masker) -> AsyncGenerator[ScanStep, None]:
        sieve = Sieve(query, INDEXED_KINDS + SCANNED_KINDS, door)
        self._chosen(query, sieve)  # A bad query is refused before the first step.
        return self._steps(query, sieve)

    async def _steps(self, query: SearchQuery, sieve: Sieve) -> AsyncGenerator[ScanStep, None]:
        while waiting := self._index.backlog.progress:
            yield ScanStep([], replace(waiting, logs_done=0, bytes_done=0))
            await asyncio.sleep(STEP_SECONDS)
        logs = self._chosen(query, sieve)
        found, due, progress = sieve.newest(self._titles(sieve, logs)), 0.0, Indexing(0, 0, 0, 0)
        async with contextlib.aclosing(self._read(sieve, logs, found)) as reading:
            async for progress in reading:
                if time.monotonic() >= due:
                    yield ScanStep(self._hits(found[: query.limit]), progress, len(found) > query.limit)
                    due = time.monotonic() + STEP_SECONDS
        progress = replace(progress, logs_done=progress.logs_total, bytes_done=progress.bytes_total)
        yield ScanStep(self._hits(found[: query.limit]), progress, len(found) > query.limit, done=True)

    def _chosen(self, query: SearchQuery, sieve: Sieve) -> set[str]:
        agents = {agent.strip().lower() for agent in query.agents}
        if unknown := agents.difference(self._agents):
            raise BadRequestError(f"no agent is called {min(unknown)!r}: try {', '.join(sorted(self._agents))}")
        if not sieve.since <= sieve.until:
            raise BadRequestError("since must not be later than until")
        logs = self._index.entries.keys() & self._index.logs.keys() - self._index.missing if sieve.terms else set()
        if agents:
            logs = {one for one in logs if one.partition(":")[0] in agents}
        if query.project:
            projects = {one: self._portraits.project(one) for one in logs}
            meant = {one for one in set(projects.values()) if one and is_meant(sieve.door.show(one), query.project)}
            logs = {one for one in logs if projects[one] in meant}
        return logs

    async def _from_index(self, sieve: Sieve, logs: set[str]) -> list[Found] | None:
        """None if the index cannot be read."""
        if not self._indexer.usable:
            return None
        narrow, given_up = len(logs) * 2 < len(self._index.entries), threading.Event()
        try:
            return await asyncio.to_thread(_look_up, self._indexer.path, sieve, logs, narrow, given_up) if logs else []
        except (sqlite3.Error, OSError) as error:
            self._indexer.fail(error)
            return None
        finally:
            given_up.set()  # A cancellation alone would leave the thread at work.

    def _titles(self, sieve: Sieve, logs: set[str]) -> Iterator[Found]:
        for log_id in logs if "title" in sieve.kinds else ():
            if (entry := self._index.entries.get(log_id)) and (names := self._portraits.names(log_id)):
                summary = entry.summary
                seq = max(0, min(summary.inherited_before, summary.next_seq - 1))
                matches = (sieve.text(log_id, seq, "title", summary.updated or 0, name) for name in names)
                yield from islice(filter(None, matches), 1)

    async def _read(self, sieve: Sieve, logs: set[str], found: list[Found]) -> AsyncGenerator[Indexing, None]:
        """Adds to `found`, piece by piece from the newest, until no log that is left can hold a newer hit."""
        entries = {one: entry for one in logs if (entry := self._index.entries.get(one))}
        updated = {one: entry.summary.updated or 0 for one, entry in entries.items()}
        order = sorted((one for one in entries if updated[one] >= sieve.since), key=updated.__getitem__, reverse=True)
        total, done = sum(entries[one].stamp.size for one in order), 0
        patterns = await asyncio.to_thread(patterns_for, sieve.terms.tokens) if total > SCREENED_BYTES else {}
        under_way: deque[tuple[Piece, asyncio.Future[list[Event]]]] = deque()

        def oldest_needed() -> float:
            return min(found).time if len(found) > sieve.limit else sieve.since

        async def collect(left: int) -> None:
            while len(under_way) > left:
                piece, reading = under_way.popleft()
                if events := await self._events(piece, reading):
                    found[:] = sieve.newest(found + await asyncio.to_thread(_sift, sieve, piece.log.id, events))

        with Hands() as hands:
            hands.callback(lambda: [reading.cancel() for _, reading in under_way])
            for count, log_id in enumerate(order if sieve.kinds != {"title"} else ()):
                if updated[log_id] < oldest_needed():
                    break
                size, pieces = entries[log_id].stamp.size, await self._pieces(log_id)
                for place, piece in enumerate(pieces):
                    progress = Indexing(count, len(order), done + size * place // len(pieces), total)
                    yield progress
                    hands.consider(progress.bytes_done, total)
                    wanted = sieve.wanted._replace(since=oldest_needed())
                    under_way.append((piece, hands.start(piece, wanted, patterns)))
                    await collect(hands.at_once - 1)
                done += size
            await collect(0)

    async def _pieces(self, log_id: str) -> list[Piece]:
        try:
            reading = await self._index.reading(log_id)
        except NotFoundError:
            return []
        return list(pieces_of(log, reading)) if (log := self._index.logs.get(log_id)) else []

    async def _events(self, piece: Piece, reading: Awaitable[list[Event]]) -> list[Event]:
        with contextlib.suppress(NotReadyError, BrokenExecutor, KeyError, OSError):
            return await reading
        # The log is locked or has moved, or a worker was killed.
        with contextlib.suppress(NotFoundError):
            return (await self._index.page(piece.log.id, piece.end - piece.start, piece.end)).events
        return []

    def _hits(self, found: list[Found]) -> list[Hit]:
        present = {one.log_id for one in found} & self._index.entries.keys() & self._index.logs.keys()
        sessions = {log_id: self._portraits.of(log_id) for log_id in present}
        return [
            Hit(
                session=session.id,
                event=id_of(one.seq),
                snippet=one.snippet,
                highlights=one.highlights,
                seq=one.seq,
                kind=one.kind,
                time=one.time,
                source=session.source,
                source_label=session.source_label,
                title=session.title,
                project=session.project,
                parent=session.parent,
            )
            for one in found
            if (session := sessions.get(one.log_id))
        ]


def _look_up(path: Path, sieve: Sieve, logs: set[str], narrow: bool, given_up: threading.Event) -> list[Found]:
    """SQLite is told of the logs only if they are few, since that takes a while."""
    with open_texts(path) as texts:
        rows = texts.candidates(sieve.terms.tokens, sieve.kinds, logs if narrow else None, sieve.since, sieve.until)
        with contextlib.closing(rows):
            wanted = (row for row in _screened(rows, sieve, given_up) if row[0] in logs)
            found = (
                sieve.text(log_id, seq, kind, at, text.decode(errors="replace"))
                for log_id, seq, kind, at, text in wanted
            )
            return list(islice(filter(None, found), sieve.limit + 1))


def _screened(rows: Iterator[Candidate], sieve: Sieve, given_up: threading.Event) -> Iterator[Candidate]:
    """The index knows no order of words, so a rare phrase of common ones has many candidates and few hits."""
    yield from takewhile(lambda _: not given_up.is_set(), islice(rows, UNSCREENED_ROWS))
    may_match = None
    while not given_up.is_set() and (batch := list(islice(rows, SCREENED_TOGETHER))):
        may_match = may_match or phrase_screen(sieve.terms.typed)
        if may_match(b"\n".join([row[-1] for row in batch])):
            yield from batch


def _sift(sieve: Sieve, log_id: str, events: list[Event]) -> list[Found]:
    newest_first = sorted(events, key=lambda event: (event.time, event.seq), reverse=True)
    return list(islice(sieve.events(log_id, newest_first), sieve.limit + 1))
