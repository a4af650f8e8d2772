"""Keeps the search index level with the logs.

A log's first read for totals indexes its text on the way. Whatever the index lacks after that is read from the
index's own cursor, off the event loop, so that live events never wait for it.
"""

import asyncio
import contextlib
import logging
import sqlite3
import time
from pathlib import Path

from tailtower.model.session import Indexing
from tailtower.store.database import remove_database, why_unwritable
from tailtower.store.texts import Texts, is_damage, open_texts
from tailtower.tower.backlog import Backlog
from tailtower.tower.index import INLINE_BYTES, Index
from tailtower.tower.reading import version_of
from tailtower.tower.workers import Job, Outcome

RETRY_SECONDS = 10
# A scrub rewrites all words, and some agents rewrite their log at every turn.
SCRUB_SECONDS = 30
LONGEST_WAIT = 0.25
logger = logging.getLogger(__name__)


class Indexer:
    """Unless `active`, it adds nothing, and only sees that text leaves when it should."""

    def __init__(self, index: Index, path: Path, active: bool) -> None:
        self.path, self.enabled = path, False
        self.backlog = Backlog(self._prepare, self._finish)
        self._behind: set[str] = set()
        self._failed: set[str] = set()
        self._index, self._active = index, active
        self._texts: Texts | None = None
        self._inode, self._commits, self._serial = 0, -1, 0
        self._versions: dict[str, str] = {}
        self._gone: set[str] = set()
        self._removing: asyncio.Task[None] | None = None
        self._retry_at = self._scrub_at = self._sound_until = 0.0
        self._warned = False

    @property
    def usable(self) -> bool:
        return self._texts is not None

    def switch(self, enabled: bool) -> None:
        self.enabled = enabled
        if not enabled:
            self._drop(remove=True)
        elif self._active and not self._texts:
            self._open()

    def log_changed(self, log_id: str) -> None:
        self._behind.add(log_id)
        self._failed.discard(log_id)
        self._gone.discard(log_id)

    def log_gone(self, log_id: str) -> None:
        self._failed.discard(log_id)
        self._gone.add(log_id)
        self._behind.discard(log_id)

    def progress(self) -> Indexing | None:
        """None once totals and search are complete. A search waits for what little may be left then."""
        self.advance()
        return self._index.backlog.progress or self._long_work()

    def outdated(self) -> set[str]:
        """After `catch_up`: the logs of which the index may lack more than their last moment."""
        unread = set(self._index.backlog) | self._failed
        return unread | self._behind if time.monotonic() < self._retry_at or self._long_work() else unread

    def advance(self) -> None:
        """Starts whatever work is due."""
        if not self.enabled:
            self._gone.clear()
        if not (self.enabled and self._active):
            return
        try:
            self._look()
            if self._texts and time.monotonic() >= self._retry_at:
                self._queue()
                self._start_removing(self._texts)
        except (sqlite3.Error, OSError) as error:
            self.fail(error)

    async def catch_up(self, patient: bool = False) -> None:
        """Unless `patient`, it does not wait out long work."""
        for _ in range(2):  # A log may have grown while it was being read.
            self.advance()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(LONGEST_WAIT if self._long_work() and not patient else None):
                    await self.backlog.wait_for_all()
        self.advance()

    def fail(self, error: Exception) -> None:
        """A damaged index is made anew. If it fails again at once, or the disk is full, work pauses."""
        if is_damage(error):
            self._drop(remove=True)
            if time.monotonic() >= self._sound_until:
                logger.warning("the search index is damaged, and is made anew: %s", error)
                self._sound_until = time.monotonic() + RETRY_SECONDS
                return
        if not self._warned:
            why = why_unwritable(error, self.path.parent)
            logger.warning("cannot keep the search index, so searches will read the logs: %s", why)
        self._warned, self._retry_at = True, time.monotonic() + RETRY_SECONDS

    async def close(self) -> None:
        await self.backlog.close()
        if self._removing:
            await self._removing
        if self.enabled and (self._texts or self._gone) and self.path.exists():
            await self._remove()
        self._drop(remove=False)

    def _long_work(self) -> Indexing | None:
        progress = self.backlog.progress
        return progress if progress and progress.bytes_total > INLINE_BYTES else None

    def _open(self) -> None:
        self._behind.update(self._index.entries)
        try:
            self._texts = Texts(self.path)
            self._inode, self._commits = self.path.stat().st_ino, self._texts.commits()
            self._hear_versions(self._texts)
        except (sqlite3.Error, OSError) as error:
            self._drop(remove=False)
            self.fail(error)
        self._gone |= self._versions.keys() - self._index.logs.keys()
        self._index.texts = self.path if self._texts else None

    def _drop(self, remove: bool) -> None:
        if self._texts:
            self._texts.close()
        self._texts = self._index.texts = None
        self._versions, self._serial = {}, 0
        if remove:
            remove_database(self.path)

    def _look(self) -> None:
        """Workers and other tailtowers write the file too, and a person may delete it."""
        if self._texts and not (self.path.exists() and self.path.stat().st_ino == self._inode):
            self._drop(remove=not self.path.exists())
        if not self._texts and time.monotonic() >= self._retry_at:
            self._open()
        if self._texts and self._commits != (commits := self._texts.commits()):
            self._hear_versions(self._texts)
            self._commits = commits

    def _hear_versions(self, texts: Texts) -> None:
        for serial, log_id, version in texts.versions_after(self._serial):
            self._serial, self._versions[log_id] = serial, version
            self._behind.add(log_id)
        if texts.count() != len(self._versions):
            for log_id in self._versions.keys() - texts.versions().keys():
                del self._versions[log_id]
                self._behind.add(log_id)

    def _queue(self) -> None:
        index = self._index
        for log_id in [one for one in self._behind if one not in index.backlog and one not in self.backlog]:
            entry, version = index.entries.get(log_id), self._versions.get(log_id)
            if not entry or version == version_of(entry.method, entry.stamp):
                self._behind.discard(log_id)
            elif entry.summary.unreadable and not entry.summary.next_seq:
                self._behind.discard(log_id)
                self._gone.add(log_id)
            elif log_id in index.logs:
                saved = self._texts.saved(log_id) if version and self._texts else None
                self.backlog.add(log_id, index.unread(log_id, saved), entry.stamp.modified)

    def _prepare(self, log_id: str) -> Job | None:
        try:
            if self._texts and time.monotonic() >= self._retry_at:
                job = self._index.job_from(log_id, self._texts.saved(log_id))
                return job and job._replace(texts=self.path)
        except sqlite3.Error as error:
            self.fail(error)
        return None

    def _finish(self, job: Job, outcome: Outcome) -> None:
        if isinstance(outcome, str):
            self._give_up(job)
        elif outcome and outcome.text_error:
            self.fail(outcome.text_error)
        elif log := self._index.logs.get(job.log.id):
            self._index.refresh(log)  # Text may now be ahead of the totals.

    def _give_up(self, job: Job) -> None:
        """Until the log changes. One that moved or changed during the read is tried again at once."""
        log, entry = self._index.logs.get(job.log.id), self._index.entries.get(job.log.id)
        if log == job.log and entry and entry.stamp == job.stamp:
            self._behind.discard(job.log.id)
            self._failed.add(job.log.id)
        elif log:
            self._index.refresh(log)

    def _start_removing(self, texts: Texts) -> None:
        if self._removing and not self._removing.done():
            return
        # A read that is under way may yet add text.
        self._gone = {one for one in self._gone if one in self._versions or one in self.backlog}
        may_scrub = time.monotonic() >= self._scrub_at and not self.backlog.progress
        if self._gone & self._versions.keys() or (may_scrub and texts.removals()):
            self._removing = asyncio.create_task(self._remove())

    async def _remove(self) -> None:
        self._scrub_at = time.monotonic() + SCRUB_SECONDS
        try:
            await asyncio.to_thread(_remove_texts, self.path, list(self._gone))
        except (sqlite3.Error, OSError) as error:
            self.fail(error)


def _remove_texts(path: Path, log_ids: list[str]) -> None:
    with open_texts(path) as texts:
        if stored := texts.versions().keys() & log_ids:
            texts.forget(stored)
        texts.scrub()
