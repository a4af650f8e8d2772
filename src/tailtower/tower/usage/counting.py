"""Reading logs for their usage alone, which is several times faster than reading them for a list."""

from collections.abc import Iterator, Sequence

import msgspec

from tailtower.sources.source import Log, Source
from tailtower.state.summary import Summary
from tailtower.store.ledger import LedgerChanges
from tailtower.tower.catalog import describe_failure
from tailtower.tower.readers import reader_for
from tailtower.tower.readers.base import NotReadyError
from tailtower.tower.reading import ENTRY, PROGRESS, Entry, Reading, count_on
from tailtower.tower.workers import Done, Job, Outcome, source_named, start_pool

# Below this, one process is done before workers have started.
POOL_BYTES = 80 << 20
BATCH_BYTES = 16 << 20
_DONE = msgspec.msgpack.Decoder(list[tuple[bytes, bytes, LedgerChanges] | str | None])


def resumable(source: Source, log: Log, saved: Sequence[tuple[bytes, bytes]]) -> tuple[tuple[bytes, bytes] | None, int]:
    """Of these entries with their progress, the furthest that still holds, and how many bytes lie after it."""
    reader, best, cursor = reader_for(source, log.format), None, Reading().progress.cursor
    for one in saved:
        try:
            ENTRY.decode(one[0])
            progress = PROGRESS.decode(one[1])
            with reader.open(log) as opened:
                if opened.seal(progress.cursor) == progress.seal and progress.cursor.offset >= cursor.offset:
                    best, cursor = one, progress.cursor
        except (ValueError, OSError, NotReadyError):
            continue
    return best, cursor.offset


def count_all(jobs: list[tuple[Job, int]]) -> Iterator[list[tuple[Job, Outcome]]]:
    """Each job comes with its unread bytes. Gives the outcomes in batches, as they are ready."""
    if sum(size for _, size in jobs) < POOL_BYTES:
        yield [(job, _count(job)) for job, _ in jobs]
        return
    from concurrent.futures import BrokenExecutor, as_completed

    pool = start_pool(polite=False)
    try:
        running = {pool.submit(_count_packed, batch): batch for batch in _batches(jobs)}
        for future in as_completed(running):
            batch = running.pop(future)
            try:
                outcomes = [Done(*one) if isinstance(one, tuple) else one for one in _DONE.decode(future.result())]
            except BrokenExecutor:  # A worker was killed, by the system for memory, say.
                outcomes = list(map(_count, batch))
            yield list(zip(batch, outcomes, strict=True))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _batches(jobs: list[tuple[Job, int]]) -> Iterator[list[Job]]:
    """Largest first, so that the workers end together."""
    batch, total = [], 0
    for job, size in sorted(jobs, key=lambda pair: -pair[1]):
        batch.append(job)
        total += size
        if total >= BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _count_packed(jobs: list[Job]) -> bytes:
    return msgspec.msgpack.encode(list(map(_count, jobs)))  # Quicker than pickle, at both ends.


def _count(job: Job) -> Outcome:
    source, reading = source_named(job.log.source), Reading()
    if job.saved:
        reading = Reading(Summary(ENTRY.decode(job.saved[0]).summary.facts), PROGRESS.decode(job.saved[1]))
    try:
        changes = count_on(source, job.log, reading)
    except NotReadyError:
        return None
    except Exception as error:
        return describe_failure(error)
    entry = Entry(job.method, job.stamp, reading.summary)
    return Done(msgspec.json.encode(entry), msgspec.json.encode(reading.progress), changes)
