"""Every way to read a spoiled log must work, and all must agree."""

import contextlib
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import msgspec

from stress.fuzz import homes
from stress.fuzz.case import Case, require_same
from stress.fuzz.mutate import spoiled_bytes
from tailtower.model.events import Event, Inherited, Unreadable
from tailtower.pricing.table import PriceTable
from tailtower.sources import files
from tailtower.sources.source import Log, Source, Surroundings
from tailtower.state.summary import Summary
from tailtower.store.ledger import Row
from tailtower.tower import reading
from tailtower.tower.catalog import Catalog
from tailtower.tower.reading import PROGRESS, Reading, count_on, read_on, read_page

PRICES = PriceTable({})
JUNK = (
    b"{",
    b"[]",
    b"7",
    b"null",
    b'"text"',
    b"\xff\xfe",
    b"\0" * 9,
    b"[" * 100_000,
    b'{"a":' * 5000,
    b'{"type":"\xff',
)


class Read(NamedTuple):
    summary: Summary
    events: list[Event]
    rows: dict[str, Row]


def run(case: Case) -> None:
    for path in homes.fill(case):
        homes.spoil(path, case.dice)
    for source, log in _logs():
        with case.trying():
            _compare(case, source, log)


def run_junk(case: Case) -> None:
    """A line that is no record costs only itself, and is counted."""
    homes.fill(case)
    for source, log in _logs():
        if log.format in ("lines", "zstd"):
            clean, records = _whole(source, log), homes.records_of(Path(log.path))
            cut = case.dice.choice(records).strip()[:-1]
            cut = spoiled_bytes(cut[: case.dice.randint(1, 300)], case.dice).replace(b"\n", b"").replace(b"}", b"")
            junk = case.inputs["junk"] = case.dice.choice((case.dice.choice(JUNK), b"{" + cut))
            records.insert(case.dice.randint(1, len(records)), junk)
            homes.write_records(Path(log.path), records, case.dice)
            read = _whole(source, log)
            require_same(read.summary.unreadable, clean.summary.unreadable + 1, f"{log.source}: junk is counted")
            require_same(_unnumbered(read), _unnumbered(clean), f"{log.source}: junk costs only itself")


def _logs() -> list[tuple[Source, Log]]:
    catalog = Catalog(Surroundings.real(), {})
    return [(catalog.sources[log.source], log) for _, log in sorted(catalog.scan().items())]


def _compare(case: Case, source: Source, log: Log) -> None:
    name = log.source
    whole = _whole(source, log)
    seqs = [event.seq for event in whole.events]
    require_same(seqs, list(range(len(seqs))), f"{name}: events are numbered without a gap")
    _carried(whole.events, list[Event])  # As `top` and the fleet get them.
    with case.trying():
        brief = Reading()
        rows = read_on(source, log, brief, PRICES, list).rows
        require_same((brief.summary, rows), (whole.summary, whole.rows), f"{name}: totals need no detail")
    with case.trying():
        require_same(count_on(source, log, Reading()).rows, whole.rows, f"{name}: usage alone gives the same rows")
    with (
        mock.patch.object(reading, "SPAN_BYTES", case.dice.choice((1, 3000))),
        mock.patch.object(files, "CHUNK", case.dice.choice((500, 5000))),
    ):
        summary, events, rows = _in_pieces(case, source, log)
    require_same(summary, whole.summary, f"{name}: a split read gives the same summary")
    require_same(rows, whole.rows, f"{name}: a split read gives the same rows")
    require_same(events, whole.events, f"{name}: pages give the same events")


def _whole(source: Source, log: Log) -> Read:
    read, events = Reading(), []
    rows = read_on(source, log, read, PRICES, list, events).rows
    latest = {event.seq: event for event in events if not isinstance(event, Inherited)}
    return Read(read.summary, [latest[seq] for seq in sorted(latest)], rows)


def _in_pieces(case: Case, source: Source, log: Log) -> Read:
    """Between the pieces, all goes through the cache's encoding."""
    path, read, rows = Path(log.path), Reading(), {}
    data = path.read_bytes()
    cuts = case.dice.sample(range(len(data)), min(3, len(data))) if log.format == "lines" else []
    with contextlib.ExitStack() as restored:
        for end in [*sorted(cuts), None]:
            if cuts:
                path.write_bytes(data[:end])
                restored.callback(path.write_bytes, data)
            changes = read_on(source, log, read, PRICES, lambda known=rows: list(known.values()))
            rows = {reply: row for reply, row in rows.items() if reply not in changes.disowned} | changes.rows
            read = Reading(_carried(read.summary, Summary), PROGRESS.decode(msgspec.json.encode(read.progress)))
    page = read_page(source, log, read.progress.spans, 0, read.progress.next_seq)
    return Read(read.summary, page.events, rows)


def _carried(value: object, kind: type) -> object:
    return msgspec.json.decode(msgspec.json.encode(value), type=kind)


def _unnumbered(read: Read) -> object:
    """Without what an added event shifts."""
    shifted = dict.fromkeys(("id", "seq", "call", "reply"))
    events = [(type(one), msgspec.structs.asdict(one) | shifted) for one in read.events if type(one) is not Unreadable]
    work = read.summary.work
    return events, read.summary.spend, work.turns, work.tool_calls, work.tool_failures
