"""The queries of OpenCode's database. A group is a message with its parts."""

import math
import re
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tailtower.model.events import Damage
from tailtower.model.evidence import Facts
from tailtower.sources.opencode import UNSTARTED, messages
from tailtower.sources.opencode import records as r
from tailtower.sources.opencode.messages import Named, PartRow, parse_row
from tailtower.sources.parsing import ABSENT
from tailtower.sources.tables import Group, Listed, Select, Tables

MOST_NAMED_CHANGES = 500
MOST_ABANDONED = 8
MOST_QUEUED = 20
LATEST_MILLISECONDS = 10**14
_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z(?: \(fork #\d+\))?")

# The change feed counts each session's writes. Without it, the newest rows' times stand in.
_WRITES = "(SELECT seq FROM event_sequence WHERE aggregate_id = s.id)"
_SESSIONS = """
    SELECT id, parent_id, (SELECT count(*) FROM message WHERE session_id = s.id), time_updated, title,
        (SELECT max(rowid) FROM part WHERE session_id = s.id),
        coalesce({writes}, (
            SELECT total(time_updated + (SELECT total(time_updated) FROM part WHERE message_id = m.id))
            FROM (SELECT id, time_updated FROM message WHERE session_id = s.id ORDER BY time_created DESC LIMIT 4) m))
    FROM session s"""
_MESSAGES = "SELECT id, time_created, data FROM message WHERE session_id = ?"
_AFTER = f"{_MESSAGES} AND (time_created, id) > (?, ?) ORDER BY time_created, id"
_NEWEST = f"{_MESSAGES} ORDER BY time_created DESC, id DESC"


class Place(Struct, array_like=True):
    """After the message `id`. `removal` is the session's last, and the `abandoned` replies had not ended."""

    created: float = -1
    id: str = ""
    removal: int | None = None
    abandoned: list[str] = []


class MessageRow(NamedTuple):
    id: str
    created: float
    message: r.Message | Damage

    @property
    def is_reply(self) -> bool:
        return not isinstance(self.message, str) and self.message.role == "assistant"

    @property
    def is_open(self) -> bool:
        return self.is_reply and not isinstance(self.message, str) and self.message.time.completed is None


class OpenCodeTables(Tables):
    allowed = frozenset({"session", "message", "part", "event", "event_sequence"})

    def sessions(self, select: Select, only: Sequence[str] | None) -> dict[str, Listed]:
        if not _has(select, "session"):  # The program's first start makes the file before its tables.
            return {}
        query = _SESSIONS.format(writes=_WRITES if _has(select, "event_sequence") else "NULL")
        where = f" WHERE id IN ({','.join('?' * len(only))})" if only else ""
        listed = (
            Listed(_text(name), _text(parent) or None, count, int(_time(at) * 1e6), zlib.crc32(repr(rest).encode()))
            for name, parent, count, at, *rest in select(query + where, only or ())
        )
        return {session.native_id: session for session in listed}

    def changes(self, select: Select, mark: object) -> tuple[object, list[str] | None]:
        if not _has(select, "event"):
            return None, None
        newest = next(select("SELECT rowid, id FROM event ORDER BY rowid DESC LIMIT 1", ()), None)
        # Row numbers are used again once the newest rows have been deleted.
        if not isinstance(mark, tuple) or mark not in select("SELECT rowid, id FROM event WHERE rowid = ?", mark[:1]):
            return newest, None
        changed = {_text(name) for (name,) in select("SELECT aggregate_id FROM event WHERE rowid > ?", mark[:1])}
        return newest, list(changed) if len(changed) <= MOST_NAMED_CHANGES else None

    def groups(self, select: Select, session: str, place: str) -> Iterator[Group]:
        at = _place(place)
        began, rules = next(select("SELECT time_created, permission FROM session WHERE id = ?", (session,)), (0, None))
        from_run = '"plan_exit"' in _text(rules)
        rows = _messages(select, _AFTER, session, at.created, at.id)
        following, removal = next(rows, None), _last_removal(select, session)
        while row := following:
            following, copied = next(rows, None), row.created < _time(began)
            # A prompt can be queued behind a reply that is still running. Only another reply shows that one is dead.
            abandoned = row.is_open and (
                copied or any(later.is_reply for later in _messages(select, _AFTER, session, row.created, row.id))
            )
            settled = following is not None and row.created < math.inf and (abandoned or not row.is_open)
            named = _records(row, _parts(select, row.id), settled, copied, from_run)
            at = Place(row.created, row.id, removal, (at.abandoned + [row.id] * abandoned)[-MOST_ABANDONED:])
            records = [(name, one if isinstance(one, str) else msgspec.json.encode(one)) for name, one in named]
            yield Group(records, msgspec.json.encode(at).decode() if settled else None)
            if not settled:
                return

    def intact(self, select: Select, session: str, place: str) -> bool:
        at = _place(place)
        is_there = any(select("SELECT 1 FROM message WHERE id = ?", (at.id,)))
        if at.id and not (is_there and at.removal == _last_removal(select, session)):
            return False
        # A second process may have been at work on a reply that looked dead.
        passed = (row for name in at.abandoned for row in _messages(select, f"{_MESSAGES} AND id = ?", session, name))
        return all(row.is_open for row in passed)

    def read_facts(self, select: Select, session: str, facts: Facts) -> None:
        for row in select("SELECT directory, title, version FROM session WHERE id = ?", (session,)):
            facts.cwd, title, facts.agent_version = map(_text, row)
            facts.title = None if _UNTITLED.fullmatch(title) else title
        newest: list[MessageRow] = []
        facts.queued = []
        facts.hints.pop(UNSTARTED, None)
        for row in islice(_messages(select, _NEWEST, session), MOST_QUEUED):
            if row.is_open:
                facts.queued = [text for prompt in reversed(newest) for text in _typed(select, prompt)]
                facts.hints[UNSTARTED] = _unstarted(row, _parts(select, row.id))
            if row.is_reply:
                break
            newest.append(row)


def _records(row: MessageRow, parts: list[PartRow], settled: bool, copied: bool, from_run: bool) -> list[Named]:
    name, at, message = row
    if isinstance(message, str):
        return [(name, message)]
    agent, is_summary = message.agent or message.mode, message.summary == msgspec.Raw(b"true")
    opened = r.Opened(at, name, message.role, agent, message.model_id, message.provider_id, is_summary, copied)
    if not row.is_reply:
        return [(name, opened), *messages.of_prompt(parts, at, settled, from_run)]
    is_over = settled or not row.is_open
    closed = r.Closed(message.time.completed or at, not row.is_open, message.tokens, message.finish, message.error)
    # An error can be added to a reply that has already ended.
    end = [("failed" if message.error else "closed", closed)] if is_over else []
    return [(name, opened), *messages.of_reply(parts, is_over), *end]


def _unstarted(reply: MessageRow, parts: list[PartRow]) -> str:
    """When the reply began, then the tools that may be waiting for leave: a call that runs soon has metadata."""
    calls = (row.part for row in parts if not isinstance(row.part, str) and row.part.state.status == "running")
    return " ".join([str(reply.created / 1000), *(call.tool for call in calls if call.state.metadata == ABSENT)])


def _typed(select: Select, prompt: MessageRow) -> list[str]:
    records = messages.of_prompt(_parts(select, prompt.id), prompt.created, settled=False, from_run=False)
    return [record.text for _, record in records if isinstance(record, r.Asked)][-1:]


def _messages(select: Select, query: str, *parameters: object) -> Iterator[MessageRow]:
    """One with an impossible time sorts last for good, so it must not become the place to go on from."""
    for name, at, data in select(query, parameters):
        if at == _time(at):
            yield MessageRow(_text(name), at, parse_row(r.MESSAGE, data))
        else:
            yield MessageRow(_text(name), math.inf, "malformed")


def _parts(select: Select, message: str) -> list[PartRow]:
    rows = select("SELECT id, time_created, data FROM part WHERE message_id = ? ORDER BY id", (message,))
    return [PartRow(_text(name), _time(at), parse_row(r.PART, data)) for name, at, data in rows]


def _last_removal(select: Select, session: str) -> int | None:
    """An undo takes the newest messages, which is plain to see. Only the change feed tells of an older one's going."""
    query = """SELECT CAST(max(seq) AS INTEGER) FROM event
        WHERE aggregate_id = ? AND type IN ('message.removed.1', 'message.part.removed.1')"""
    return next(select(query, (session,)))[0] if _has(select, "event") else None


def _has(select: Select, table: str) -> bool:
    try:
        select(f"SELECT 1 FROM {table} LIMIT 0", ())
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise
        return False
    return True


def _place(place: str) -> Place:
    return msgspec.json.decode(place or "[]", type=Place)


def _text(value: object) -> str:
    """SQLite lets any column hold any type."""
    return value.decode(errors="replace") if isinstance(value, bytes) else ""


def _time(value: object) -> float:
    return value if isinstance(value, int | float) and -1 < value <= LATEST_MILLISECONDS else 0
