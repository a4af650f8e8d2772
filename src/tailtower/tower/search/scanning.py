"""Reading logs for the events that a search wants, piece by piece. Worker processes run this too."""

import asyncio
import contextlib
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import pairwise
from typing import NamedTuple

from tailtower.model.events import Event, Inherited
from tailtower.sources.source import Log
from tailtower.tower.backlog import POOL_BYTES
from tailtower.tower.readers import reader_for
from tailtower.tower.reading import Reading, Span, events_of, records_of
from tailtower.tower.search.hits import Wanted
from tailtower.tower.search.screen import screen_of
from tailtower.tower.workers import source_named, start_pool, worker_count

PIECE_SPANS = 32
_ONE_POOL = threading.Lock()


class Piece(NamedTuple):
    """The events of a log from seq `start` up to `end`, and the spans that make or replace them."""

    log: Log
    spans: list[Span]
    start: int
    end: int


def pieces_of(log: Log, reading: Reading) -> Iterator[Piece]:
    """Newest first, without what a fork copied."""
    spans, first, last = list(reading.progress.spans), reading.summary.inherited_before, reading.progress.next_seq
    later, end = list[Span](), last
    for high, low in pairwise([*range(len(spans), 0, -PIECE_SPANS), 0]):
        later = [span for span in later if span.oldest_seq < end]
        later[:0] = spans[low:high]
        start = max(first, spans[low].first_seq)
        if start < end:
            yield Piece(log, later, start, end)
        end = min(end, start)


def wanted_in(piece: Piece, wanted: Wanted, patterns: dict[str, str]) -> list[Event]:
    """Each in its latest form. A span is decoded only if it may hold one, or replace one."""
    source = source_named(piece.log.source)
    decoder, found = source.decoder(), dict[int, Event]()
    may_match = screen_of(patterns if decoder.quotes else {}, decoder.own_words, decoder.rewrites)
    with reader_for(source, piece.log.format).open(piece.log) as opened:
        for span in piece.spans:
            records = records_of(opened, span)
            raw = (record for record in records if isinstance(record, bytes))
            if span.oldest_seq <= max(found, default=-1) or may_match(b"".join([span.state, b"\n", *raw])):
                for event in events_of(source, piece.log, span, records):
                    if piece.start <= event.seq < piece.end and not isinstance(event, Inherited):
                        found.pop(event.seq, None)
                        if wanted.kinds_of(event):
                            found[event.seq] = event
    return list(found.values())


class Hands(contextlib.ExitStack):
    """A thread at first, since most scans end early. Worker processes take over a long one, one scan at a time."""

    def __init__(self) -> None:
        super().__init__()
        self.at_once = 1
        self._pool: Executor | None = None

    def consider(self, bytes_done: int, bytes_total: int) -> None:
        is_long = min(bytes_done, bytes_total - bytes_done) > POOL_BYTES
        if is_long and not self._pool and _ONE_POOL.acquire(blocking=False):
            self.callback(_ONE_POOL.release)
            self._pool, self.at_once = start_pool(), 4 * worker_count()
            self.callback(self._pool.shutdown, wait=False, cancel_futures=True)

    def start(self, piece: Piece, wanted: Wanted, patterns: dict[str, str]) -> asyncio.Future[list[Event]]:
        return asyncio.get_running_loop().run_in_executor(self._pool, wanted_in, piece, wanted, patterns)
