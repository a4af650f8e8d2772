"""Reading one log: on from where it was left, or any page of it again. Workers run this too."""

import contextlib
from bisect import bisect_right
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from tailtower.model.events import Event, Inherited, Usage
from tailtower.model.evidence import Facts
from tailtower.model.session import EventPage
from tailtower.model.usage import Credit, LimitWindow
from tailtower.pricing.table import PriceTable
from tailtower.sources.decoder import Decoder
from tailtower.sources.files import Records, open_shared, regular_file
from tailtower.sources.source import Log, Source
from tailtower.state.spend import Spend
from tailtower.state.summary import Summary, fold
from tailtower.store.ledger import LedgerChanges, Row, row_of, usage_of
from tailtower.tower.readers import reader_for
from tailtower.tower.readers.base import Cursor, NotReadyError, OpenLog, Stamp

SPAN_BYTES = 200_000
LARGEST_COMPANION = 1 << 20


class Entry(Struct):
    """`method` names all that the numbers depend on besides the log: decoder, prices and ledger."""

    method: str
    stamp: Stamp
    summary: Summary


class Span(Struct, array_like=True):
    """A checkpoint, and the records up to the next. `oldest_seq` is below `first_seq` if they replace older events."""

    cursor: Cursor
    state: Raw
    first_seq: int
    oldest_seq: int
    records: int = 0
    size: int = 0


class Progress(Struct):
    cursor: Cursor = Cursor()
    seal: str = ""
    state: Raw = Raw(b"{}")
    next_seq: int = 0
    spans: list[Span] = []


class Reading(Struct):
    """A log, read as far as `progress`. `replies` holds each reply's last usage, once that has been needed."""

    summary: Summary = field(default_factory=Summary)
    progress: Progress = field(default_factory=Progress)
    replies: dict[str, Usage] | None = None


ENTRY = msgspec.json.Decoder(Entry)
PROGRESS = msgspec.json.Decoder(Progress)


def resumed(saved: tuple[bytes, bytes] | None) -> Reading:
    """From an entry and its progress, encoded. With none, from the start."""
    return Reading(ENTRY.decode(saved[0]).summary, PROGRESS.decode(saved[1])) if saved else Reading()


def version_of(method: str, stamp: Stamp) -> str:
    """Equal for two reads that found the same."""
    return f"{method} {stamp.size} {stamp.modified} {stamp.changed} {stamp.inode} {stamp.companions}"


def read_on(
    source: Source,
    log: Log,
    reading: Reading,
    prices: PriceTable,
    earlier_replies: Callable[[], list[Row] | None],
    events: list[Event] | None = None,
    onlooker: Callable[[list[Event]], None] | None = None,
) -> LedgerChanges:
    """Takes `reading` to the end of the log. Given a list, it decodes in detail and collects the new events."""
    summary, progress = reading.summary, reading.progress
    changes = LedgerChanges(log.source, log.native_id, source.version, whole=not progress.seal)
    facts = summary.facts
    limits, credit = facts.limits, facts.credit
    facts.parent = facts.parent or log.parent
    _read_companions(source, log, facts)
    decoder = _decoder(source, log, progress.state, facts, detail=events is not None)
    usages: list[Usage | Inherited] = []
    start, start_seal = progress.cursor, progress.seal
    reader = reader_for(source, log.format)
    with reader.open(log) as opened:
        reader.read_facts(opened, facts)
        decoder.state.cwd = decoder.state.cwd or facts.cwd
        for records, cursor in opened.records(progress.cursor):
            progress.seal = ""  # A read that fails half way leaves nothing to go on from.
            if records:
                _decode_into_span(decoder, progress, records)
                fold(summary, decoder.events)
                usages += [event for event in decoder.events if isinstance(event, Usage | Inherited)]
                if events is not None:
                    events += decoder.events
                if onlooker:
                    onlooker(decoder.events)
                decoder.events.clear()
            progress.cursor = cursor
        progress.seal = opened.seal(progress.cursor)
        if not progress.seal or (start_seal and start_seal != opened.seal(start)):
            progress.seal = ""
            raise NotReadyError  # It was cut or rewritten since its seal was checked.
    progress.state, progress.next_seq = _saved(decoder), decoder.state.next_seq
    facts.turn_open, facts.written = decoder.state.turn_open, decoder.state.time
    if usages:
        if reading.replies is None:
            rows = [] if changes.whole else earlier_replies()
            rows = list(count_on(source, log, Reading()).rows.values()) if rows is None else rows
            reading.replies = {row[0]: usage_of(row) for row in rows}
            summary.spend = Spend()
            for usage in reading.replies.values():
                summary.spend.add(usage.tokens, prices.cost(usage))
        _account(summary, reading.replies, usages, prices, changes)
    _describe(changes, facts, limits, credit)
    return changes


def count_on(source: Source, log: Log, reading: Reading) -> LedgerChanges:
    """Like `read_on`, for usage alone. It spoils `reading`, and starts over if that no longer holds."""
    facts, progress = reading.summary.facts, reading.progress
    changes = LedgerChanges(log.source, log.native_id, source.version, whole=not progress.seal)
    limits, credit, facts.parent = facts.limits, facts.credit, facts.parent or log.parent
    _read_companions(source, log, facts)
    decoder = _decoder(source, log, progress.state, facts, detail=False)
    decoder.counting, feed, reader = True, decoder.feed, reader_for(source, log.format)
    latest: dict[str, Usage] = {}
    with reader.open(log) as opened:
        if progress.seal and progress.seal != opened.seal(progress.cursor):
            return count_on(source, log, Reading())
        reader.read_facts(opened, facts)
        decoder.state.cwd = decoder.state.cwd or facts.cwd
        for records, _ in opened.records(progress.cursor):
            for record in records:
                feed(record)
            for event in decoder.events:
                if type(event) is Usage:
                    latest[event.reply] = event
                elif type(event) is Inherited:
                    if not changes.whole:  # Which replies came before is not known here.
                        return count_on(source, log, Reading())
                    changes.disowned.update(latest)
                    latest.clear()
            decoder.events.clear()
    changes.rows = {reply: row_of(usage) for reply, usage in latest.items()}
    _describe(changes, facts, limits, credit)
    return changes


def spans_for(spans: list[Span], start: int, end: int) -> list[Span]:
    """Those that hold or replace the events from seq `start` up to `end`."""
    first = max(0, bisect_right(spans, start, key=lambda span: span.first_seq) - 1)
    return [span for span in spans[first:] if span.oldest_seq < end]


def read_page(source: Source, log: Log, spans: list[Span], start: int, end: int) -> EventPage:
    """The events from seq `start` up to `end`, each in its latest form, given `spans_for` them."""
    found: dict[int, Event] = {}
    with reader_for(source, log.format).open(log) as opened:
        for span in spans:
            events = events_of(source, log, span, records_of(opened, span))
            wanted = (event for event in events if start <= event.seq < end)
            found.update((event.seq, event) for event in wanted if not isinstance(event, Inherited))
    return EventPage([found[seq] for seq in sorted(found)], more=start > 0)


def records_of(opened: OpenLog, span: Span) -> Records:
    found: Records = []
    for records, _ in opened.records(span.cursor):
        found += records
        if len(found) >= span.records:
            break
    return found[: span.records]


def events_of(source: Source, log: Log, span: Span, records: Records) -> list[Event]:
    decoder = _decoder(source, log, span.state, Facts(), detail=True)
    for record in records:
        decoder.feed(record)
    return decoder.events


def _decoder(source: Source, log: Log, state: Raw, facts: Facts, detail: bool) -> Decoder[Any]:
    decoder = source.decoder()
    return decoder(log, msgspec.json.decode(state, type=decoder.state_type), facts, detail)


def _saved(decoder: Decoder[Any]) -> Raw:
    return Raw(msgspec.json.encode(decoder.state))


def _decode_into_span(decoder: Decoder[Any], progress: Progress, records: Records) -> None:
    if not progress.spans or progress.spans[-1].size >= SPAN_BYTES:
        seq = decoder.state.next_seq
        progress.spans.append(Span(progress.cursor, _saved(decoder), seq, seq))
    for record in records:
        decoder.feed(record)
    span = progress.spans[-1]
    span.records += len(records)
    span.size += sum(map(len, records))
    span.oldest_seq = min([span.oldest_seq, *[event.seq for event in decoder.events]])


def _describe(changes: LedgerChanges, facts: Facts, earlier_limits: list[LimitWindow], earlier: Credit | None) -> None:
    changes.parent_native_id, changes.cwd, changes.subagents = facts.parent, facts.cwd, list(facts.subagents)
    changes.limits = [window for window in facts.limits if window not in earlier_limits]
    changes.credit = None if facts.credit == earlier else facts.credit


def _read_companions(source: Source, log: Log, facts: Facts) -> None:
    for path in filter(regular_file, log.companions):
        with contextlib.suppress(OSError), open_shared(path) as file:
            source.read_companion(path, file.read(LARGEST_COMPANION), facts)


def _account(
    summary: Summary,
    replies: dict[str, Usage],
    new: list[Usage | Inherited],
    prices: PriceTable,
    changes: LedgerChanges,
) -> None:
    """A reply's usage is replaced, never added."""
    latest: dict[str, Usage] = {}
    for event in new:
        if isinstance(event, Usage):
            latest[event.reply] = event
        else:
            changes.disowned.update(replies, latest)
            replies.clear()
            latest.clear()
            summary.spend = Spend()
    for reply, usage in latest.items():
        if replaced := replies.get(reply):
            summary.spend.add(replaced.tokens, prices.cost(replaced), times=-1)
        summary.spend.add(usage.tokens, prices.cost(usage))
        changes.rows[reply] = row_of(usage)
    replies |= latest
