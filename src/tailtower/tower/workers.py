"""Reading many or large logs away from the event loop."""

import gc
import os
import signal
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from functools import cache
from typing import NamedTuple

import msgspec

from tailtower.config.schema import Price
from tailtower.pricing.table import PriceTable
from tailtower.sources.registry import source_type
from tailtower.sources.source import Log, Source, Surroundings
from tailtower.store.ledger import LedgerChanges, Row
from tailtower.tower.catalog import describe_failure
from tailtower.tower.readers.base import NotReadyError, Stamp
from tailtower.tower.reading import ENTRY, PROGRESS, Entry, Reading, read_on

MOST_WORKERS = 8


class Job(NamedTuple):
    """`saved` is the entry and progress to go on from, and `replies` their usage so far."""

    log: Log
    stamp: Stamp
    method: str
    saved: tuple[bytes, bytes] | None
    replies: list[Row] | None


class Done(NamedTuple):
    entry: bytes
    progress: bytes
    changes: LedgerChanges


Outcome = Done | str | None
"""A log that cannot be read gives the reason, and one that is not ready nothing."""


def read_logs(jobs: Sequence[Job], overrides: Mapping[str, Price]) -> list[Outcome]:
    prices = PriceTable(overrides)
    outcomes: list[Outcome] = []
    for job in jobs:
        try:
            outcomes.append(_read(job, prices))
        except NotReadyError:
            outcomes.append(None)
        except Exception as error:
            outcomes.append(describe_failure(error))
    return outcomes


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_WORKERS)


def start_pool(polite: bool = True) -> Executor:
    """`polite` workers give way to other work."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    return ProcessPoolExecutor(worker_count(), multiprocessing.get_context("spawn"), _become_worker, (polite,))


@cache
def source_named(name: str) -> Source:
    return source_type(name)(Surroundings.real())


def _read(job: Job, prices: PriceTable) -> Done:
    reading = Reading(ENTRY.decode(job.saved[0]).summary, PROGRESS.decode(job.saved[1])) if job.saved else Reading()
    changes = read_on(source_named(job.log.source), job.log, reading, prices, lambda: job.replies)
    entry = Entry(job.method, job.stamp, reading.summary)
    return Done(msgspec.json.encode(entry), msgspec.json.encode(reading.progress), changes)


def _become_worker(polite: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # Reading makes no cycles.
    if polite and hasattr(os, "nice"):
        os.nice(10)  # Live sessions come before history.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
