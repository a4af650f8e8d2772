"""Keeps each log's entry current: small appends at once, anything large through the backlog."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

from tailtower.config.schema import Price
from tailtower.model.errors import NotFoundError, OwnWords, TailtowerError
from tailtower.model.events import Call, Event, Inherited, Result, Usage
from tailtower.model.session import EventPage
from tailtower.model.usage import PICO
from tailtower.pricing.table import PriceTable
from tailtower.sources.source import Log, Source
from tailtower.state.summary import Summary
from tailtower.tower.backlog import Backlog
from tailtower.tower.catalog import describe_failure, preferred
from tailtower.tower.readers import reader_for
from tailtower.tower.readers.base import Cursor, NotReadyError, Reader, Stamp
from tailtower.tower.reading import (
    ENTRY,
    PROGRESS,
    Entry,
    Reading,
    read_on,
    read_page,
    spans_for,
)
from tailtower.tower.records import Records
from tailtower.tower.workers import Job, Outcome
from tailtower.workspace.refs import Refs

# Raise it when a fold changes, so that every log is read again.
FOLD_VERSION = 4
INLINE_BYTES = 4 << 20
# A shorter page takes hardly longer to decode than to hand to a thread.
INLINE_PAGE_BYTES = 1 << 20
KEEP_OPEN_SECONDS = 300
RETRY_PAUSES = (0.02, 0.1, 0.5, 1, 0)
T = TypeVar("T")
logger = logging.getLogger(__name__)


class Listener(Protocol):
    def log_changed(self, log_id: str, events: list[Event] | None) -> None:
        """`events` is None where a subscriber must load the session again."""

    def log_gone(self, log_id: str) -> None: ...


class Index:
    def __init__(
        self, sources: Mapping[str, Source], records: Records, overrides: Mapping[str, Price], listener: Listener
    ) -> None:
        self.logs: dict[str, Log] = {}
        self.missing: set[str] = set()
        """Logs that are not where they were. They may have moved, so only a scan forgets them."""
        self.failures: dict[str, str] = {}
        self.texts: Path | None = None
        """The search index, while a whole read should fill it too."""
        self.refs = Refs(records.identity)
        self.backlog = Backlog(self._prepare, self._finish)
        self._sources, self._records, self._listener = sources, records, listener
        self._open: dict[str, tuple[Reading, float]] = {}
        self.set_prices(overrides)
        self.entries = records.cached_entries()

    def set_prices(self, overrides: Mapping[str, Price]) -> None:
        self.prices, self.backlog.overrides = PriceTable(overrides), overrides
        # A usage report goes by the first and last parts alone.
        shared = f"{FOLD_VERSION}/{self.prices.stamp}/{self._records.identity}"
        self._methods = {name: f"{source.version}/{shared}" for name, source in self._sources.items()}
        self._open.clear()

    def reconcile(self, found: dict[str, Log]) -> None:
        """Takes a scan's result as the logs that there are."""
        for _ in self.reconcile_in_steps(found):
            pass

    def reconcile_in_steps(self, found: dict[str, Log]) -> Iterator[None]:
        for log_id in (self.entries.keys() | self.logs.keys()) - found.keys():
            self._forget(log_id)
        self.logs = found
        self.missing.clear()
        for log_id in list(found):
            if log := self.logs.get(log_id):
                self.refresh(log, inline=log_id in self._open)
            yield
        while self.missing:
            self._forget(self.missing.pop())

    def notice(self, log: Log) -> None:
        log = self.logs[log.id] = preferred(self.logs.get(log.id), log)
        self.missing.discard(log.id)
        self.backlog.hurry(log.id)
        self.refresh(log)

    def refresh(self, log: Log, inline: bool = True) -> None:
        log_id = log.id
        if log_id in self.backlog:
            return
        stamp = Stamp()
        try:
            found = self._reader(log).stamp(log)
            if found is None:
                self.missing.add(log_id)
                return
            stamp, entry = found, self.entries.get(log_id)
            if entry and entry.stamp == stamp and entry.method == self._methods[log.source]:
                return
            reading = self._resume(log) if inline else None
            unread = self._reader(log).unread(stamp, (reading or Reading()).progress.cursor)
            if reading is None and entry and self._has_grown(log, entry, stamp):
                # Or a few new lines of a huge log would start the worker processes.
                unread -= self._reader(log).unread(entry.stamp, Cursor())
            if reading is None or unread > INLINE_BYTES:
                self.backlog.add(log_id, unread, stamp.modified)
                return
            events = self._read_inline(log, stamp, reading)
        except NotReadyError:
            pass
        except Exception as error:
            self._fail(log, stamp, describe_failure(error))
        else:
            self._listener.log_changed(log_id, events)

    async def page(self, log_id: str, limit: int, before: int | None) -> EventPage:
        return await _patiently(log_id, lambda: self._page(log_id, limit, before))

    async def reading(self, log_id: str) -> Reading:
        """The log, read to its end."""
        return await _patiently(log_id, lambda: self._current(log_id))

    async def _page(self, log_id: str, limit: int, before: int | None) -> EventPage:
        reading = await self._current(log_id)
        log, progress = self.logs[log_id], reading.progress
        end = progress.next_seq if before is None else min(before, progress.next_seq)
        source, start = self._sources[log.source], max(0, end - limit)
        spans = spans_for(progress.spans, start, end)
        read = partial(read_page, source, log, spans, start, end)
        is_short = log.format == "lines" and sum(span.size for span in spans) < INLINE_PAGE_BYTES
        page = read() if is_short else await asyncio.to_thread(read)
        self._complete(page.events, reading.summary)
        return page

    def job_from(self, log_id: str, saved: tuple[bytes, bytes] | None) -> Job | None:
        """A read that goes on from `saved`, or from the start if that no longer holds."""
        log = self.logs.get(log_id)
        if log is None:
            return None
        try:
            stamp, reading = self._reader(log).stamp(log), self._saved_reading(log, saved)
            if stamp is None:
                self.missing.add(log_id)
                return None
            holds = reading and self._continues(log, reading)
        except NotReadyError:
            return None
        except Exception as error:
            self._fail(log, Stamp(), describe_failure(error))
            return None
        return Job(log, stamp, self._methods[log.source], saved if holds else None, [])

    def unread(self, log_id: str, saved: tuple[bytes, bytes] | None) -> int:
        """About how many bytes that read has before it."""
        job = self.job_from(log_id, saved) if saved else None
        cursor = PROGRESS.decode(job.saved[1]).cursor if job and job.saved else Cursor()
        return max(0, self._reader(self.logs[log_id]).unread(self.entries[log_id].stamp, cursor))

    def close_idle(self) -> None:
        oldest = time.monotonic() - KEEP_OPEN_SECONDS
        self._open = {log_id: kept for log_id, kept in self._open.items() if kept[1] > oldest}

    def _complete(self, events: list[Event], summary: Summary) -> None:
        """Adds what a decoder cannot know: prices, and files' refs."""
        for event in events:
            if isinstance(event, Call | Result):
                for change in event.changes:
                    change.ref = self.refs.of(change.path)
            elif isinstance(event, Usage):
                event.inherited = event.seq < summary.inherited_before
                cost = None if event.inherited else self.prices.cost(event)
                event.cost_usd = None if cost is None else cost / PICO

    async def _current(self, log_id: str) -> Reading:
        self.refresh(self.logs[log_id])
        await self.backlog.wait_for(log_id)
        reading = self._resume(self.logs[log_id])
        if not reading.progress.seal:  # The cache lost it.
            self.backlog.add(log_id, self.entries[log_id].stamp.size, float("inf"))
            await self.backlog.wait_for(log_id)
            reading = self._resume(self.logs[log_id])
        self._open[log_id] = (reading, time.monotonic())
        return reading

    def _resume(self, log: Log) -> Reading:
        """Where this log was left, or a fresh start if that no longer holds."""
        kept = self._open.get(log.id)
        reading = kept[0] if kept else self._saved_reading(log, self._records.load(log.id))
        return reading if reading and self._continues(log, reading) else Reading()

    def _has_grown(self, log: Log, entry: Entry, stamp: Stamp) -> bool:
        """A guess from the stamps alone, good only for planning."""
        is_same = entry.method == self._methods[log.source] and entry.stamp.inode == stamp.inode
        return is_same and entry.stamp.size <= stamp.size

    def _continues(self, log: Log, reading: Reading) -> bool:
        with self._reader(log).open(log) as opened:
            return bool(reading.progress.seal) and opened.seal(reading.progress.cursor) == reading.progress.seal

    def _reader(self, log: Log) -> Reader:
        return reader_for(self._sources[log.source], log.format)

    def _saved_reading(self, log: Log, saved: tuple[bytes, bytes] | None) -> Reading | None:
        try:
            entry = ENTRY.decode(saved[0]) if saved else None
            if saved and entry and entry.method == self._methods[log.source]:
                return Reading(entry.summary, PROGRESS.decode(saved[1]))
        except ValueError:
            pass
        return None

    def _read_inline(self, log: Log, stamp: Stamp, reading: Reading) -> list[Event] | None:
        events: list[Event] = []
        known = self.entries.get(log.id)
        # Another process may have read further than this one, whose subscribers then missed something.
        in_step = reading.summary.next_seq == (known.summary.next_seq if known else 0)
        self._open.pop(log.id, None)
        source = self._sources[log.source]
        changes = read_on(source, log, reading, self.prices, lambda: self._records.reply_rows(log), events)
        self._open[log.id] = (reading, time.monotonic())
        entry = self.entries[log.id] = Entry(self._methods[log.source], stamp, reading.summary)
        self._records.put(log.id, entry, reading.progress, changes)
        self._complete(events, reading.summary)
        rewritten = (changes.whole and known is not None) or any(isinstance(event, Inherited) for event in events)
        return events if in_step and not rewritten else None

    def _prepare(self, log_id: str) -> Job | None:
        self._open.pop(log_id, None)
        job = self.job_from(log_id, self._records.load(log_id) if log_id in self.entries else None)
        if job and job.saved:
            return job._replace(replies=self._records.reply_rows(job.log))
        return job and job._replace(texts=self.texts)

    def _finish(self, job: Job, outcome: Outcome) -> None:
        log = self.logs.get(job.log.id)
        if log is None:
            self._listener.log_gone(job.log.id)  # The read may have indexed its text.
        if log is None or outcome is None:
            return
        if isinstance(outcome, str):
            self._fail(log, job.stamp, outcome)
            return
        known = self.entries.get(log.id)
        entry = self.entries[log.id] = ENTRY.decode(outcome.entry)
        has_news = outcome.changes.whole or known is None or known.summary.next_seq != entry.summary.next_seq
        self._open.pop(log.id, None)
        self._records.put(log.id, entry, outcome.progress, outcome.changes)
        self._listener.log_changed(log.id, None if has_news else [])
        self.refresh(log)  # It may have grown meanwhile.

    def _fail(self, log: Log, stamp: Stamp, reason: str) -> None:
        """The session stays listed, marked as unreadable, and is tried again when its file changes."""
        known = self.entries.get(log.id)
        if known and known.stamp == stamp and known.summary.unreadable:
            return
        logger.warning("cannot read the log of %s: %s", OwnWords(log.id), reason)
        self.failures[log.id] = reason
        self._open.pop(log.id, None)
        self._records.forget(log.id)
        summary = Summary(unreadable=1, updated=stamp.modified / 1e9)
        self.entries[log.id] = Entry(self._methods[log.source], stamp, summary)
        self._listener.log_changed(log.id, None)

    def _forget(self, log_id: str) -> None:
        self.logs.pop(log_id, None)
        self.failures.pop(log_id, None)
        self._open.pop(log_id, None)
        if self.entries.pop(log_id, None):
            self._records.forget(log_id)
            self._listener.log_gone(log_id)


async def _patiently(log_id: str, read: Callable[[], Awaitable[T]]) -> T:
    for pause in RETRY_PAUSES:
        try:
            return await read()
        except NotReadyError:
            await asyncio.sleep(pause)
        except (KeyError, OSError) as error:
            raise NotFoundError(f"the log of {log_id} is gone or cannot be read") from error
    raise TailtowerError(f"the log of {log_id} is locked or half written: try again")
