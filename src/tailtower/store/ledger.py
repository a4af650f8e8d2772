"""A row for each source, session and reply: tokens and what bears on their price, and no text.

`in_log` is false for a reply that its log no longer holds. It was paid for all the same, so the row stays.
"""

import sqlite3
from collections.abc import Iterable

from msgspec import Struct

from tailtower.model.events import Tokens, Usage
from tailtower.store.database import transaction

Row = tuple[str, float, str | None, str | None, int, int, int, int, int, int, bool, str | None, bool]
_COLUMNS = (
    "reply, time, model, provider, input, output, cache_read, cache_write,"
    " cache_write_1h, web_searches, fast, region, metered"
)


class LedgerChanges(Struct):
    """`whole`: the log was read from its start. `disowned` replies turned out to be a fork's copies."""

    source: str
    native_id: str
    decoder: int
    parent_native_id: str | None = None
    cwd: str | None = None
    whole: bool = False
    rows: dict[str, Row] = {}
    disowned: set[str] = set()


def row_of(usage: Usage) -> Row:
    tokens = usage.tokens
    return (
        usage.reply, usage.time, usage.model, usage.provider,
        tokens.input, tokens.output, tokens.cache_read, tokens.cache_write,
        usage.cache_write_1h, usage.web_searches, usage.fast, usage.region, usage.metered,
    )  # fmt: skip


def usage_of(row: Row) -> Usage:
    reply, time, model, provider = row[:4]
    return Usage(
        reply, model, provider, Tokens(*row[4:8]), row[8], row[9], bool(row[10]), row[11], bool(row[12]), time=time
    )


def replies_in_log(
    database: sqlite3.Connection, source: str, native_id: str, unwritten: Iterable[LedgerChanges]
) -> list[Row]:
    query = f"""SELECT {_COLUMNS} FROM ledger JOIN ledger_sessions ON key = session
        WHERE source = ? AND native_id = ? AND in_log"""
    rows = {row[0]: row for row in database.execute(query, (source, native_id))}
    for changes in unwritten:
        for reply in list(rows) if changes.whole else changes.disowned:
            rows.pop(reply, None)
        rows |= changes.rows
    return list(rows.values())


def write_ledger(database: sqlite3.Connection, sessions: Iterable[LedgerChanges]) -> None:
    with transaction(database):
        for changes in sessions:
            _write(database, changes)


def _write(database: sqlite3.Connection, changes: LedgerChanges) -> None:
    name = (changes.source, changes.native_id)
    known = database.execute(
        "SELECT key, decoder FROM ledger_sessions WHERE source = ? AND native_id = ?", name
    ).fetchone()
    key = database.execute(
        "INSERT OR REPLACE INTO ledger_sessions VALUES (?, ?, ?, ?, ?, ?)",
        (known[0] if known else None, *name, changes.parent_native_id, changes.cwd, changes.decoder),
    ).lastrowid
    if known and changes.whole:
        if known[1] != changes.decoder:
            database.execute("DELETE FROM ledger WHERE session = ? AND in_log", (key,))
        database.execute("UPDATE ledger SET in_log = 0 WHERE session = ?", (key,))
    if known and changes.disowned:
        copies = ((key, reply) for reply in changes.disowned)
        database.executemany("DELETE FROM ledger WHERE session = ? AND reply = ?", copies)
    insert = f"INSERT OR REPLACE INTO ledger (session, in_log, {_COLUMNS}) VALUES ({key}, 1{', ?' * 13})"
    database.executemany(insert, changes.rows.values())
