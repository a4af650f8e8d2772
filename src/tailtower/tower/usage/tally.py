"""The ledger for one command, brought up to date without a tower.

It looks at every log, so it is current whether or not a server runs. What it cannot save, it keeps in memory.
"""

import contextlib
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping

import msgspec

from tailtower.config.folders import cache_dir, data_dir
from tailtower.config.schema import Config
from tailtower.model.errors import OwnWords
from tailtower.model.usage import UsageQuery, UsageReport
from tailtower.pricing.table import PriceTable
from tailtower.sources.source import Log, Surroundings
from tailtower.store.cache import FILE_NAME, Cache
from tailtower.store.database import IndexLock
from tailtower.store.durable import identity, open_or_copy_durable
from tailtower.store.ledger import LedgerChanges, write_ledger
from tailtower.store.marks import Marks
from tailtower.tower.catalog import Catalog
from tailtower.tower.readers import reader_for
from tailtower.tower.readers.base import Stamp
from tailtower.tower.usage.charges import Charges
from tailtower.tower.usage.report import Setting, report
from tailtower.workspace.refs import Refs

# Stamps alone: a decoder's state can hold text, which must go when its log does.
COUNTED_FILE = "counted-1.db"
RETRY_PAUSES = (0.02, 0.1, 0.5, 0)
Stale = dict[str, tuple[Log, Stamp]]
Progress = Callable[[int, int], None]
logger = logging.getLogger(__name__)


class _Stamped(msgspec.Struct, gc=False):
    """As much of a cache entry as says whether the ledger has all of its log."""

    method: str
    stamp: Stamp


_STAMPED = msgspec.json.Decoder(_Stamped)


class Tally:
    def __init__(self, config: Config) -> None:
        self._catalog = Catalog(Surroundings.real(), config.sources, config.agents)
        self._prices = PriceTable(config.prices)
        self._opened = contextlib.ExitStack()
        self.database, self.on_disk = open_or_copy_durable(data_dir())
        self._opened.callback(self.database.close)
        self._identity = identity(self.database)
        self._refs = Refs(self._identity)
        self._unwritten: list[LedgerChanges] = []
        self._counted: Cache | None = None
        self._towers: Cache | None = None
        self.logs = self._catalog.scan()
        self.unread: list[str] = []
        self.nicknames = Marks(self.database).nicknames

    def close(self) -> None:
        self._opened.close()

    def catch_up(self, progress: Progress) -> None:
        stale: Stale = {}
        for log in self.logs.values():
            self.unread.append(log.id)
            with self._catalog.guarded(log.source, f"read {log.path}"):
                if stamp := reader_for(self._catalog.sources[log.source], log.format).stamp(log):
                    stale[log.id] = log, stamp
                self.unread.pop()
        self._counted, _ = self._strike_off(stale, COUNTED_FILE)
        if stale:
            self._towers, done = self._strike_off(stale, FILE_NAME)
            self._note(done)  # A tower's entries take longer to load.
        for pause in RETRY_PAUSES:  # A log may be locked or half written.
            if stale:
                self._count(stale, progress)
            time.sleep(pause if stale else 0)
        self.unread += stale

    def charges(self, query: UsageQuery) -> Charges:
        return Charges(self.database, self._unwritten, self._prices, self._refs, query)

    def report(self, query: UsageQuery, titles: Mapping[str, str | None]) -> UsageReport:
        setting = Setting(self._catalog.sources, self.logs, {**titles, **self.nicknames}, self._refs, bool(self.unread))
        return report(self.charges(query), query, setting)

    def _method(self, log: Log) -> str:
        return f"{self._catalog.sources[log.source].version}/{self._identity}"

    def _stamp_in(self, entry: bytes, log: Log) -> Stamp | None:
        """None unless the entry was made by this decoder, for this ledger."""
        try:
            found = _STAMPED.decode(entry)
        except (ValueError, TypeError):
            return None
        parts = found.method.split("/")
        return found.stamp if f"{parts[0]}/{parts[-1]}" == self._method(log) else None

    def _strike_off(self, stale: Stale, name: str) -> tuple[Cache | None, list[tuple[Log, Stamp]]]:
        """Opens a cache, and takes the logs out of `stale` that it shows the ledger to hold whole."""
        try:
            cache = self._opened.enter_context(contextlib.closing(Cache(cache_dir(), name)))
            entries = [(stale[log_id], entry) for log_id, entry in cache.entries() if log_id in stale]
        except (OSError, sqlite3.Error):
            return None, []
        return cache, [stale.pop(log.id) for (log, stamp), entry in entries if self._stamp_in(entry, log) == stamp]

    def _note(self, counted: list[tuple[Log, Stamp]]) -> None:
        rows = [(log.id, msgspec.json.encode(_Stamped(self._method(log), stamp)), b"") for log, stamp in counted]
        if rows and self._counted:
            with contextlib.suppress(sqlite3.Error):
                self._counted.save(rows, ())

    def _count(self, stale: Stale, progress: Progress) -> None:
        """Takes each log that it has dealt with out of `stale`."""
        from tailtower.tower.usage.counting import Job, count_all

        jobs = []
        for log, stamp in stale.values():
            saved = self._towers.load(log.id) if self._towers else None
            jobs.append(Job(log, stamp.size, saved if saved and self._stamp_in(saved[0], log) else None))
        with self._index_lock() as may_write:
            for batch in count_all(jobs):
                changes, stamps = [], []
                for log_id, outcome in batch.items():
                    if outcome is None:
                        continue
                    log, stamp = stale.pop(log_id)
                    if isinstance(outcome, str):
                        logger.warning("cannot read the log of %s: %s", OwnWords(log_id), outcome)
                        self.unread.append(log_id)
                    else:
                        changes.append(outcome)
                        stamps.append((log, stamp))
                if may_write and self._write(changes):
                    self._note(stamps)
                else:
                    self._unwritten += changes
                progress(len(jobs) - len(stale), len(jobs))

    @contextlib.contextmanager
    def _index_lock(self) -> Iterator[bool]:
        with contextlib.ExitStack() as opened:
            held = False
            with contextlib.suppress(OSError, sqlite3.Error):
                lock = opened.enter_context(contextlib.closing(IndexLock(data_dir() / "index.lock")))
                held = self.on_disk and lock.take()
            yield held

    def _write(self, changes: list[LedgerChanges]) -> bool:
        try:
            write_ledger(self.database, changes)
        except sqlite3.Error as error:
            if not self._unwritten:
                logger.warning("cannot save what was read: %s", error)
            return False
        return True
