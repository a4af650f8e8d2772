"""What is known of each log, kept in memory and written behind: the ledger first, then the cursor."""

import asyncio
import contextlib
import logging
import sqlite3
from pathlib import Path
from typing import NamedTuple

import msgspec

from tailtower.model.errors import TailtowerError
from tailtower.sources.source import Log
from tailtower.store.cache import Cache
from tailtower.store.database import IndexLock, is_full, why_unwritable
from tailtower.store.durable import identity, open_durable
from tailtower.store.ledger import LedgerChanges, Row, replies_in_log, without_superseded, write_ledger
from tailtower.store.standby import open_or_stand_by
from tailtower.tower.reading import ENTRY, Entry, Progress

logger = logging.getLogger(__name__)


class Unsaved(NamedTuple):
    """`progress` is still encoded if a worker read the log."""

    entry: Entry
    progress: Progress | bytes


class Records:
    """Only the holder of the index lock writes. Any other process keeps what it read in memory.

    After a start on a full disk there is no cache, until a save finds room to open it.
    """

    def __init__(self, cache_folder: Path, data_folder: Path) -> None:
        with contextlib.ExitStack() as opened:
            try:
                self.durable = opened.enter_context(contextlib.closing(open_or_stand_by(data_folder)))
                self._lock = opened.enter_context(contextlib.closing(IndexLock(data_folder / "index.lock")))
                self._cache = _cache_if_room(cache_folder)
            except (OSError, sqlite3.Error) as error:
                why = why_unwritable(error, data_folder, cache_folder)
                raise TailtowerError(f"cannot keep data in {data_folder} and {cache_folder}: {why}") from error
            self._opened = opened.pop_all()
        self.data_folder, self._cache_folder = data_folder, cache_folder
        self._ledger_writer: sqlite3.Connection | None = None
        self.problem: str | None = None
        """Why the last save failed."""
        self.identity = identity(self.durable)
        self._unsaved: dict[str, Unsaved] = {}
        self._unwritten: list[LedgerChanges] = []
        self._gone: set[str] = set()
        self._saving = asyncio.Lock()
        self._lock.take()

    def cached_entries(self) -> dict[str, Entry]:
        entries = {}
        for log_id, encoded in self._cache.entries() if self._cache else ():
            with contextlib.suppress(ValueError):
                entries[log_id] = ENTRY.decode(encoded)
        return entries

    def load(self, log_id: str) -> tuple[bytes, bytes] | None:
        """An entry and its progress, encoded, so that the caller gets its own copy."""
        if log_id in self._gone:
            return None
        if unsaved := self._unsaved.get(log_id):
            return _encoded(unsaved)
        return self._cache.load(log_id) if self._cache else None

    def reply_rows(self, log: Log) -> list[Row] | None:
        """None if they must be counted from the log."""
        unwritten = [one for one in self._unwritten if one.native_id == log.native_id and one.source == log.source]
        try:
            return replies_in_log(self.durable, log.source, log.native_id, unwritten)
        except sqlite3.Error:
            return None

    def unwritten(self) -> list[LedgerChanges]:
        return list(self._unwritten)

    def put(self, log_id: str, entry: Entry, progress: Progress | bytes, changes: LedgerChanges) -> None:
        if changes.whole and log_id in self._unsaved and not self._saving.locked():
            self._unwritten = without_superseded(self._unwritten, changes)
        self._unsaved[log_id] = Unsaved(entry, progress)
        if changes.whole or changes.rows or changes.disowned or changes.limits or changes.credit:
            self._unwritten.append(changes)
        self._gone.discard(log_id)

    def forget(self, log_id: str) -> None:
        self._gone.add(log_id)

    async def save(self) -> None:
        """A cancellation cannot stop the thread that writes, so the save goes on, and the next one waits for it."""
        await asyncio.shield(self._save())

    async def _save(self) -> None:
        async with self._saving:
            if self._lock.held and self._cache:
                with contextlib.suppress(OSError, sqlite3.Error):
                    self._cache.restore_if_deleted()
            if not (self._unsaved or self._gone) or not self._lock.take():
                return
            try:
                await self._write_unsaved()
            except (OSError, sqlite3.Error, TailtowerError) as error:
                why = why_unwritable(error, self.data_folder, self._cache_folder)
                if not self.problem:
                    logger.warning("cannot save what was read for now: %s", why)
                self.problem = why
                return
            if self.problem:
                logger.warning("what was read is saved again, with nothing lost")
            self.problem = None

    def close(self) -> None:
        if self._cache:
            self._cache.close()
        self._opened.close()

    async def _write_unsaved(self) -> None:
        if self._ledger_writer is None:
            self._ledger_writer = self._opened.enter_context(contextlib.closing(open_durable(self.data_folder)))
        if self._cache is None:
            self._cache = Cache(self._cache_folder)
            self._gone |= {log_id for log_id, _ in self._cache.entries() if log_id not in self._unsaved}
        batch, changes, gone = dict(self._unsaved), list(self._unwritten), set(self._gone)
        rows = [(log_id, *_encoded(unsaved)) for log_id, unsaved in batch.items() if log_id not in gone]
        await asyncio.to_thread(write_ledger, self._ledger_writer, changes)
        await asyncio.to_thread(self._cache.save, rows, gone)
        self._gone -= gone
        del self._unwritten[: len(changes)]
        for log_id, unsaved in batch.items():
            if self._unsaved[log_id] is unsaved:
                del self._unsaved[log_id]


def _cache_if_room(folder: Path) -> Cache | None:
    try:
        return Cache(folder)
    except (OSError, sqlite3.Error):
        if is_full(folder):
            return None
        raise


def _encoded(unsaved: Unsaved) -> tuple[bytes, bytes]:
    entry, progress = unsaved
    if not isinstance(progress, bytes):
        progress = msgspec.json.encode(progress)
    return msgspec.json.encode(entry), progress
