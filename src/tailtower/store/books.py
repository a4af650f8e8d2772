"""Reading the ledger as it will stand once some changes are written, without writing them."""

import contextlib
import sqlite3
from collections.abc import Callable, Sequence

from msgspec import Struct

from tailtower.model.usage import Credit, LimitWindow
from tailtower.store.durable import scratch_durable
from tailtower.store.ledger import LedgerChanges, write_ledger
from tailtower.store.sums import Sum


class Account(Struct, gc=False):
    """A session in the ledger. `id` and `parent` are full ids."""

    id: str
    source: str
    parent: str | None
    cwd: str | None


class Books(Struct):
    """`accounts` are by the key that `sums` name. `limits` and `credits` are by source."""

    accounts: dict[int, Account]
    sums: list[Sum]
    limits: dict[str, list[LimitWindow]]
    credits: dict[str, Credit]


def read_books(
    database: sqlite3.Connection,
    unwritten: Sequence[LedgerChanges],
    sums_in: Callable[[sqlite3.Connection], list[Sum]],
) -> Books:
    database.execute("BEGIN")  # One view of the file, whoever writes meanwhile.
    with database:
        if not unwritten:
            return _books(database, sums_in(database))
        with contextlib.closing(scratch_durable()) as draft:
            changed = _copy_for(unwritten, database, draft)
            write_ledger(draft, unwritten)
            books = _books(draft, sums_in(draft))
        books.sums += [one for one in sums_in(database) if one.session not in changed]
        return books


def _books(database: sqlite3.Connection, sums: list[Sum]) -> Books:
    query = (
        "SELECT key, source || ':' || native_id, source, source || ':' || parent_native_id, cwd FROM ledger_sessions"
    )
    accounts = {key: Account(*rest) for key, *rest in database.execute(query)}
    limits: dict[str, list[LimitWindow]] = {}
    for source, *window in database.execute("SELECT * FROM limit_windows ORDER BY source, minutes, name"):
        limits.setdefault(source, []).append(LimitWindow(*window))
    rows = database.execute("SELECT * FROM credits")
    left = {source: Credit(balance, bool(unlimited), seen) for source, balance, unlimited, seen in rows}
    return Books(accounts, sums, limits, left)


def _copy_for(unwritten: Sequence[LedgerChanges], database: sqlite3.Connection, draft: sqlite3.Connection) -> set[int]:
    """Copies what writing these changes would read. Returns the sessions whose replies were copied."""

    def copy(table: str, condition: str = "1") -> None:
        rows = database.execute(f"SELECT * FROM {table} WHERE {condition}")
        draft.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)

    names = {(changes.source, changes.native_id) for changes in unwritten}
    known = database.execute("SELECT key, source, native_id FROM ledger_sessions")
    changed = {key for key, source, native_id in known if (source, native_id) in names}
    draft.execute("BEGIN")
    with draft:
        for table in ("ledger_sessions", "forgotten", "limit_windows", "credits"):
            copy(table)
        keys = ", ".join(map(str, changed))
        copy("ledger", f"session IN ({keys})")
        draft.execute(f"UPDATE ledger_sessions SET summed = 0 WHERE key IN ({keys})")  # Their sums were not copied.
    return changed
