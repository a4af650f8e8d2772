"""Reading logs for their usage alone: no text, no summary and no checkpoints."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from tailtower.sources.source import Log
from tailtower.store.ledger import LedgerChanges
from tailtower.tower.catalog import describe_failure
from tailtower.tower.readers.base import NotReadyError
from tailtower.tower.reading import Reading, count_on, resumed
from tailtower.tower.workers import source_named, start_pool

# Below this, one process is done before workers have started.
POOL_BYTES = 80 << 20
BATCH_BYTES = 16 << 20

Counted = LedgerChanges | str | None
"""A log that cannot be read gives the reason, and one that is not ready nothing."""
_COUNTED = msgspec.msgpack.Decoder(list[Counted])


class Job(NamedTuple):
    """`saved` is the entry and progress where a tower left the log."""

    log: Log
    size: int
    saved: tuple[bytes, bytes] | None


def count_all(jobs: list[Job]) -> Iterator[dict[str, Counted]]:
    """By log, in batches as they are ready."""
    if sum(job.size for job in jobs if not job.saved) < POOL_BYTES:
        yield {job.log.id: _count(job) for job in jobs}
        return
    from concurrent.futures import BrokenExecutor, as_completed

    pool = start_pool(polite=False)
    try:
        running = {pool.submit(_count_packed, batch): batch for batch in _batches(jobs)}
        for future in as_completed(running):
            batch = running.pop(future)
            try:
                outcomes = _COUNTED.decode(future.result())
            except BrokenExecutor:  # A worker was killed, by the system for memory, say.
                outcomes = list(map(_count, batch))
            yield {job.log.id: outcome for job, outcome in zip(batch, outcomes, strict=True)}
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _batches(jobs: list[Job]) -> Iterator[list[Job]]:
    """Largest first, so that the workers end together."""
    batch, total = [], 0
    for job in sorted(jobs, key=lambda job: -job.size):
        batch.append(job)
        total += job.size
        if total >= BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _count_packed(jobs: list[Job]) -> bytes:
    return msgspec.msgpack.encode(list(map(_count, jobs)))  # Quicker than pickle, at both ends.


def _count(job: Job) -> Counted:
    try:
        reading = resumed(job.saved)
    except (ValueError, TypeError):  # A damaged cache.
        reading = Reading()
    try:
        return count_on(source_named(job.log.source), job.log, reading)
    except NotReadyError:
        return None
    except Exception as error:
        return describe_failure(error)
