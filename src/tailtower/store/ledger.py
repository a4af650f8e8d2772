"""A row for each source, session and reply: tokens and what bears on their price, and no text.

`in_log` is false for a reply that its log no longer holds. It was paid for all the same, so the row stays.
"""

import math
import sqlite3
from collections.abc import Collection, Iterable

from msgspec import Struct
from msgspec.structs import astuple, replace

from tailtower.model.events import Tokens, Usage
from tailtower.model.usage import Credit, LimitWindow
from tailtower.store.database import transaction
from tailtower.store.sums import SLOT_SECONDS, renew_sums, renew_sums_from

Row = tuple[str, float, str, str, int, int, int, int, int, int, int, str, int]
_COLUMNS = (
    "reply", "time", "model", "provider", "input", "output", "cache_read", "cache_write",
    "cache_write_1h", "web_searches", "fast", "region", "metered",
)  # fmt: skip
_OPTIONAL = ("model", "provider", "region")
_READ = ", ".join(f"ifnull({name}, '')" if name in _OPTIONAL else name for name in _COLUMNS)
_WRITTEN = ", ".join("nullif(?, '')" if name in _OPTIONAL else "?" for name in _COLUMNS)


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
    subagents: list[str] = []
    limits: list[LimitWindow] = []
    credit: Credit | None = None


def row_of(usage: Usage) -> Row:
    """Flags are ints and what is unknown is empty, since sqlite3 is slow to bind bools and None."""
    tokens = usage.tokens
    return (
        usage.reply, usage.time, usage.model or "", usage.provider or "",
        tokens.input, tokens.output, tokens.cache_read, tokens.cache_write,
        usage.cache_write_1h, usage.web_searches, int(usage.fast), usage.region or "", int(usage.metered),
    )  # fmt: skip


def usage_of(row: Row) -> Usage:
    reply, time, model, provider = row[:4]
    return Usage(
        reply, model or None, provider or None, Tokens(*row[4:8]),
        row[8], row[9], bool(row[10]), row[11] or None, bool(row[12]), time=time,
    )  # fmt: skip


def replies_in_log(
    database: sqlite3.Connection, source: str, native_id: str, unwritten: Iterable[LedgerChanges]
) -> list[Row] | None:
    """None if some were forgotten, so that only the log has them all."""
    trimmed = "SELECT 1 FROM ledger_sessions WHERE source = ? AND native_id = ? AND trimmed"
    if database.execute(trimmed, (source, native_id)).fetchone():
        return None
    query = f"""SELECT {_READ} FROM ledger JOIN ledger_sessions ON key = session
        WHERE source = ? AND native_id = ? AND in_log"""
    rows = {row[0]: row for row in database.execute(query, (source, native_id))}
    for changes in unwritten:
        for reply in list(rows) if changes.whole else changes.disowned:
            rows.pop(reply, None)
        rows |= changes.rows
    return list(rows.values())


def without_superseded(unwritten: Iterable[LedgerChanges], whole: LedgerChanges) -> list[LedgerChanges]:
    """What is still worth writing before this whole read. A log that is rewritten at each turn would pile up."""
    kept = []
    for changes in unwritten:
        if (changes.source, changes.native_id) != (whole.source, whole.native_id):
            kept.append(changes)
            continue
        rest = replace(
            changes,
            rows={reply: row for reply, row in changes.rows.items() if reply not in whole.rows},
            subagents=[one for one in changes.subagents if one not in whole.subagents],
            limits=[one for one in changes.limits if one not in whole.limits],
        )
        tells_more = (rest.cwd and not whole.cwd) or (rest.parent_native_id and not whole.parent_native_id)
        if rest.rows or rest.disowned or rest.subagents or rest.limits or tells_more:
            kept.append(rest)
    return kept


def write_ledger(database: sqlite3.Connection, sessions: Iterable[LedgerChanges]) -> None:
    with transaction(database):
        changed_from: dict[int, float] = {}
        for changes in sessions:
            _write(database, changes, changed_from)
        for key, time in changed_from.items():
            renew_sums_from(database, key, time)
        renew_sums(database)


def forget_replies(database: sqlite3.Connection, ids: Iterable[str] | None, since: float | None, until: float) -> None:
    """Of these sessions, or of all. The rule is kept, so that no later read brings them back."""
    rules = [(one, -math.inf if since is None else since, until) for one in ([None] if ids is None else ids)]
    database.execute("PRAGMA secure_delete = ON")
    with transaction(database):
        database.executemany("INSERT INTO forgotten VALUES (?, ?, ?)", rules)
        for key, full_id in database.execute("SELECT key, source || ':' || native_id FROM ledger_sessions").fetchall():
            _trim(database, key, full_id)
        renew_sums(database)


def _write(database: sqlite3.Connection, changes: LedgerChanges, changed_from: dict[int, float]) -> None:
    """Either the session is marked to be summed whole, or `changed_from` is told from when."""
    source = changes.source
    for native_id in (changes.native_id, *changes.subagents):
        database.execute(
            """INSERT INTO ledger_sessions (source, native_id, parent_native_id, decoder) VALUES (?, ?, ?, 0)
            ON CONFLICT (source, native_id) DO UPDATE SET parent_native_id = excluded.parent_native_id
            WHERE parent_native_id IS NULL""",
            (source, native_id, None if native_id == changes.native_id else changes.native_id),
        )
    query = "SELECT key, decoder FROM ledger_sessions WHERE source = ? AND native_id = ?"
    key, decoder = database.execute(query, (source, changes.native_id)).fetchone()
    earliest = -math.inf if changes.whole or changes.disowned else _earliest(database, key, changes.rows.values())
    if (in_part := earliest >= SLOT_SECONDS) and changes.rows:
        changed_from[key] = min(earliest, changed_from.get(key, earliest))
    database.execute(
        """UPDATE ledger_sessions SET parent_native_id = coalesce(?, parent_native_id), cwd = coalesce(?, cwd),
        decoder = ?, summed = summed AND ? WHERE key = ?""",
        (changes.parent_native_id, changes.cwd, changes.decoder, in_part, key),
    )
    if changes.whole:
        if decoder != changes.decoder:
            database.execute("DELETE FROM ledger WHERE session = ? AND in_log", (key,))
        database.execute("UPDATE ledger SET in_log = 0 WHERE session = ?", (key,))
    copies = ((key, reply) for reply in changes.disowned)
    database.executemany("DELETE FROM ledger WHERE session = ? AND reply = ?", copies)
    insert = f"INSERT OR REPLACE INTO ledger (session, in_log, {', '.join(_COLUMNS)}) VALUES ({key}, 1, {_WRITTEN})"
    database.executemany(insert, sorted(changes.rows.values()))
    _trim(database, key, f"{source}:{changes.native_id}")
    for window in changes.limits:
        database.execute(
            """INSERT OR REPLACE INTO limit_windows SELECT ?, ?, ?, ?, ?, ?
            WHERE NOT EXISTS (SELECT 1 FROM limit_windows WHERE source = ?1 AND name = ?2 AND seen > ?6)""",
            (source, *astuple(window)),
        )
    if changes.credit:
        database.execute(
            """INSERT OR REPLACE INTO credits SELECT ?, ?, ?, ?
            WHERE NOT EXISTS (SELECT 1 FROM credits WHERE source = ?1 AND seen > ?4)""",
            (source, *astuple(changes.credit)),
        )


def _earliest(database: sqlite3.Connection, key: int, rows: Collection[Row]) -> float:
    """Of these replies, and of the rows that they replace."""
    query = "SELECT time FROM ledger WHERE session = ? AND reply = ?"
    replaced = (time for row in rows for (time,) in database.execute(query, (key, row[0])))
    return min([*(row[1] for row in rows), *replaced], default=math.inf)


def _trim(database: sqlite3.Connection, key: int, full_id: str) -> None:
    """Deletes what was forgotten. A session that has no reply left loses its folder too."""
    query = "SELECT ?, since, until FROM forgotten WHERE session IS NULL OR session = ?"
    rules = database.execute(query, (key, full_id)).fetchall()
    if not rules:
        return
    if database.executemany("DELETE FROM ledger WHERE session = ? AND time >= ? AND time < ?", rules).rowcount:
        database.execute("UPDATE ledger_sessions SET summed = 0, trimmed = 1 WHERE key = ?", (key,))
    database.execute(
        """UPDATE ledger_sessions SET cwd = NULL
        WHERE key = ?1 AND trimmed AND NOT EXISTS (SELECT 1 FROM ledger WHERE session = ?1)""",
        (key,),
    )
