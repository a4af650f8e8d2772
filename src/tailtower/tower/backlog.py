"""The logs that wait to be read off the event loop, newest first."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor
from typing import NamedTuple

from tailtower.config.schema import Price
from tailtower.model.session import Indexing
from tailtower.tower.workers import Job, Outcome, read_logs, start_pool, worker_count

# Below this, a thread is done before worker processes have started.
POOL_BYTES = 24 << 20
BATCH_BYTES = 4 << 20
BATCH_LOGS = 50


class Waiting(NamedTuple):
    size: int
    priority: float
    read: asyncio.Event


class Backlog:
    def __init__(self, prepare: Callable[[str], Job | None], finish: Callable[[Job, Outcome], None]) -> None:
        self.overrides: Mapping[str, Price] = {}
        self.logs_read = 0
        self._prepare, self._finish = prepare, finish
        self._waiting: dict[str, Waiting] = {}
        self._queue: list[str] = []
        self._in_order = True
        self._progress = Indexing(0, 0, 0, 0)
        self._task: asyncio.Task[None] | None = None
        self._pool: Executor | None = None

    def __contains__(self, log_id: str) -> bool:
        return log_id in self._waiting

    def __iter__(self) -> Iterator[str]:
        return iter(self._waiting)

    @property
    def progress(self) -> Indexing | None:
        now = self._progress
        return Indexing(now.logs_done, now.logs_total, now.bytes_done, now.bytes_total) if self._waiting else None

    def add(self, log_id: str, size: int, priority: float) -> None:
        if log_id in self._waiting:
            return
        self._waiting[log_id] = Waiting(size, priority, asyncio.Event())
        self._queue.append(log_id)
        self._in_order = False
        self._progress.logs_total += 1
        self._progress.bytes_total += size
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())

    def hurry(self, log_id: str) -> None:
        if waiting := self._waiting.get(log_id):
            self._waiting[log_id] = waiting._replace(priority=float("inf"))
            self._in_order = False

    def drop_older(self, priority: float) -> None:
        """They stay unread, until they are added again."""
        for log_id in [one for one in self._queue if self._waiting[one].priority < priority]:
            dropped = self._waiting.pop(log_id)
            self._progress.logs_total -= 1
            self._progress.bytes_total -= dropped.size
            dropped.read.set()
        self._queue = [log_id for log_id in self._queue if log_id in self._waiting]

    async def wait_for(self, log_id: str) -> None:
        self.hurry(log_id)
        if waiting := self._waiting.get(log_id):
            await waiting.read.wait()

    async def wait_for_all(self) -> None:
        if self._task:
            await asyncio.shield(self._task)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await self._task

    async def _drain(self) -> None:
        running: set[asyncio.Task[None]] = set()
        try:
            while self._queue or running:
                if self._pool is None and self._progress.bytes_total - self._progress.bytes_done > POOL_BYTES:
                    self._pool = start_pool()
                # One more than there are workers, so that none of them idles between batches.
                while self._queue and len(running) < (worker_count() + 1 if self._pool else 1):
                    running.add(asyncio.create_task(self._read(self._take_batch())))
                done, running = await asyncio.wait(running, timeout=0.05, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    task.result()
        finally:
            for task in running:
                task.cancel()
            self._progress = Indexing(0, 0, 0, 0)
            if self._pool:
                self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None

    def _take_batch(self) -> list[str]:
        if not self._in_order:
            self._queue.sort(key=lambda log_id: self._waiting[log_id].priority)
            self._in_order = True
        batch: list[str] = []
        size = 0
        while self._queue and len(batch) < BATCH_LOGS:
            size += self._waiting[self._queue[-1]].size
            if batch and size > BATCH_BYTES:
                break
            batch.append(self._queue.pop())
        return batch

    async def _read(self, batch: list[str]) -> None:
        jobs = {log_id: job for log_id in batch if (job := self._prepare(log_id))}
        work = (list(jobs.values()), self.overrides)
        try:
            outcomes = await asyncio.get_running_loop().run_in_executor(self._pool, read_logs, *work)
        except BrokenExecutor:  # A worker was killed, by the system for memory, say.
            outcomes = await asyncio.to_thread(read_logs, *work)
        by_id = dict(zip(jobs, outcomes, strict=True))
        for log_id in batch:
            waiting = self._waiting.pop(log_id)
            self.logs_read += 1
            self._progress.logs_done += 1
            self._progress.bytes_done += waiting.size
            if log_id in jobs:
                self._finish(jobs[log_id], by_id[log_id])
            waiting.read.set()
