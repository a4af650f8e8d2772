"""Keeps a tower current: at once on a notification, and by polling for all that sends none."""

import asyncio
import logging
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from tailtower.config.live import LiveConfig
from tailtower.model.errors import TailtowerError
from tailtower.model.session import Indexing, JobOutput
from tailtower.model.updates import IndexingChanged, JobOutputChanged
from tailtower.tower.upkeep import Upkeep

if TYPE_CHECKING:
    from tailtower.tower.watcher import Watcher

TICK_SECONDS = 0.5
SAVE_SECONDS = 2
# Sweeps look at every log, so they are spaced to take about this share of a core.
SWEEP_SHARE = 0.0015
# Where the system refuses notifications, only a sweep finds a new session.
UNWATCHED_SHARE = 0.02
SWEEP_SECONDS = (1, 60)
# The tower has only just looked at every log, so a client that is already waiting goes first.
FIRST_SWEEP_SECONDS = 0.5
# SQLite commits in shared memory, which sends no notification, a moment after its last write to the -wal file.
COMMIT_PAUSES = (0.001, 0.004, 0.016, 0.08, 0.4)
logger = logging.getLogger(__name__)


class Lookout:
    def __init__(self, tower: Upkeep, config: LiveConfig) -> None:
        self._tower, self._config = tower, config
        self._applied = config.current
        self._watcher: Watcher | None = None
        self._has_gaps = False
        self._changed_paths: dict[str, None] = {}
        self._second_looks: dict[str, tuple[asyncio.TimerHandle, int]] = {}
        self._sweep_due = asyncio.Event()
        self._indexing: tuple[Indexing | None, int] = (None, 0)
        self._outputs: dict[tuple[str, str], JobOutput | None] = {}
        self._sought: set[str] = set()
        self._folders: set[Path] | None = None

    async def run(self) -> None:
        """Until cancelled."""
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._sweep_forever())
                tasks.create_task(self._save_forever())
                while True:
                    await asyncio.sleep(TICK_SECONDS)
                    self._tick()
        finally:
            for timer, _ in self._second_looks.values():
                timer.cancel()
            if self._watcher:
                self._watcher.close()

    def _tick(self) -> None:
        tower = self._tower
        self._config.refresh()
        if self._applied != self._config.current:
            self._applied = self._config.current
            try:
                tower.configure(self._applied)
            except TailtowerError as error:
                logger.warning("%s", error)
            self._sweep_due.set()
        for log_id in tower.board.unsettled | tower.hub.followed.keys():
            if log := tower.index.logs.get(log_id):
                tower.index.refresh(log)
        tower.review(tower.board.unsettled)
        self._seek_logs_of_live_processes()
        self._seek_new_folders()
        had_gaps, self._has_gaps = self._has_gaps, bool(self._watcher and self._watcher.has_gaps)
        if tower.index.missing or (self._has_gaps and not had_gaps):
            self._sweep_due.set()
        self._follow_jobs()
        self._announce_indexing()

    def _announce_indexing(self) -> None:
        """The count shows a scan that began and ended between two ticks, whose end must be told too."""
        progress = self._tower.indexer.progress()
        if self._indexing != (now := (progress, self._tower.index.backlog.logs_read)):
            self._indexing = now
            self._tower.hub.publish(IndexingChanged(progress))

    def _seek_logs_of_live_processes(self) -> None:
        signals, logs = self._tower.signals.by_id, self._tower.index.logs
        unseen = {
            f"{log_id} {signal.since}" for log_id, signal in signals.items() if signal.alive and log_id not in logs
        }
        if unseen - self._sought:
            self._sweep_due.set()
        self._sought = unseen

    def _seek_new_folders(self) -> None:
        """An agent's first run makes its folder, which nothing could be watching yet."""
        present = set(filter(os.path.isdir, self._tower.catalog.watched_folders()))
        if self._folders is not None and present - self._folders:
            self._sweep_due.set()
        self._folders = present

    def _follow_jobs(self) -> None:
        tower, outputs = self._tower, {}
        for log_id in tower.hub.followed.keys() & tower.board.verdicts.keys():
            for job in tower.board.verdicts[log_id].jobs:
                output = outputs[log_id, job.id] = tower.workspaces.job_output(log_id, job)
                if output and output != self._outputs.get((log_id, job.id)):
                    tower.hub.publish(JobOutputChanged(log_id, job.id, output), only_for=log_id)
        self._outputs = outputs

    async def _save_forever(self) -> None:
        while True:
            await asyncio.sleep(SAVE_SECONDS)
            await self._tower.records.save()

    async def _sweep_forever(self) -> None:
        await asyncio.sleep(FIRST_SWEEP_SECONDS)
        while True:
            self._sweep_due.clear()
            await asyncio.to_thread(self._watch, asyncio.get_running_loop())
            started = time.thread_time()
            await self._tower.sweep_gently()
            share = UNWATCHED_SHARE if self._watcher and self._watcher.has_gaps else SWEEP_SHARE
            pause = min(max((time.thread_time() - started) / share, SWEEP_SECONDS[0]), SWEEP_SECONDS[1])
            await asyncio.sleep(SWEEP_SECONDS[0])
            timer = asyncio.get_running_loop().call_later(pause - SWEEP_SECONDS[0], self._sweep_due.set)
            await self._sweep_due.wait()
            timer.cancel()

    def _watch(self, loop: asyncio.AbstractEventLoop) -> None:
        from tailtower.tower.watcher import Watcher

        self._watcher = self._watcher or Watcher(loop, self._changed)
        self._watcher.watch(self._tower.catalog.watched_folders() if self._applied.watch.notifications else {})

    def _changed(self, path: str) -> None:
        if not path.endswith("-wal"):
            self._queue(path)
            return
        timer, step = self._second_looks.get(path, (None, -1))
        if step != 0:  # One commit is many writes, and looking amid them only holds up the writer.
            if timer:
                timer.cancel()
            self._look_later(path, 0)

    def _look_later(self, path: str, step: int) -> None:
        def look() -> None:
            del self._second_looks[path]
            self._queue(path)
            if step + 1 < len(COMMIT_PAUSES):
                self._look_later(path, step + 1)

        self._second_looks[path] = asyncio.get_running_loop().call_later(COMMIT_PAUSES[step], look), step

    def _queue(self, path: str) -> None:
        if not self._changed_paths:
            asyncio.get_running_loop().call_soon(self._take_changes)
        self._changed_paths[path] = None

    def _take_changes(self) -> None:
        tower, paths, self._changed_paths = self._tower, self._changed_paths, {}
        for log in [log for path in paths for log in tower.catalog.locate(path)]:
            tower.index.notice(log)
        if tower.index.missing or not paths.keys().isdisjoint(map(str, self._folders or ())):
            self._sweep_due.set()  # A log, or a watched folder itself, was deleted or moved.
        if {os.path.dirname(path) for path in paths} & set(map(str, tower.catalog.signal_folders)):
            tower.review(tower.board.unsettled)
