"""Reading many or large logs away from the event loop."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from tailtower.config.schema import Price
from tailtower.pricing.table import PriceTable
from tailtower.sources.registry import source_type
from tailtower.sources.source import Log, Source, Surroundings
from tailtower.store.ledger import LedgerChanges, Row
from tailtower.store.texts import TextChange, open_texts
from tailtower.tower.catalog import describe_failure
from tailtower.tower.readers.base import NotReadyError, Stamp
from tailtower.tower.reading import Entry, read_on, resumed, version_of

MOST_WORKERS = 8


class Job(NamedTuple):
    """`saved` is the entry and progress to go on from, and `replies` their usage so far.

    Given the search index's file as `texts`, the same read brings that up to date.
    """

    log: Log
    stamp: Stamp
    method: str
    saved: tuple[bytes, bytes] | None
    replies: list[Row] | None
    texts: Path | None = None


class Done(NamedTuple):
    entry: bytes
    progress: bytes
    changes: LedgerChanges
    text_error: Exception | None = None


Outcome = Done | str | None
"""A log that cannot be read gives the reason, and one that is not ready nothing."""


def read_logs(jobs: Sequence[Job], overrides: Mapping[str, Price]) -> list[Outcome]:
    prices = PriceTable(overrides)
    outcomes: list[Outcome] = []
    texts: list[TextChange] = []
    for job in jobs:
        try:
            outcomes.append(_read(job, prices, texts))
        except NotReadyError:
            outcomes.append(None)
        except Exception as error:
            outcomes.append(describe_failure(error))
    if path := next((job.texts for job in jobs if job.texts), None):
        try:
            with open_texts(path) as index:
                index.write(texts)
        except (sqlite3.Error, OSError) as error:
            return [one._replace(text_error=error) if isinstance(one, Done) else one for one in outcomes]
    return outcomes


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_WORKERS)


def start_pool(polite: bool = True) -> Executor:
    """`polite` workers give way to other work."""
    from tailtower.tower.pool import Pool

    return Pool(worker_count(), polite)


@cache
def source_named(name: str) -> Source:
    return source_type(name)(Surroundings.real())


def _read(job: Job, prices: PriceTable, texts: list[TextChange]) -> Done:
    reading = resumed(job.saved)
    collector = None
    if job.texts:
        from tailtower.tower.search.passages import Collector

        collector = Collector(reading.progress.next_seq)
    source, take = source_named(job.log.source), collector.take if collector else None
    changes = read_on(source, job.log, reading, prices, lambda: job.replies, None, take)
    entry = Entry(job.method, job.stamp, reading.summary)
    saved = msgspec.json.encode(entry), msgspec.json.encode(reading.progress)
    if collector:
        texts.append(collector.fill(TextChange(job.log.id, version_of(job.method, job.stamp), job.saved, saved)))
    return Done(*saved, changes)
