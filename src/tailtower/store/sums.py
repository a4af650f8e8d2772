"""The ledger, summed by session, quarter of an hour, model and all else that bears on a price.

Every time zone's days, and every vendor's peak hours, begin on a quarter of an hour.
"""

import sqlite3
from collections.abc import Callable

from msgspec import Struct

SLOT_SECONDS = 900
_PROMPT = "input + cache_read + cache_write"
# The common prompt lengths at which prices rise. Any other is still priced right, reply by reply.
_KINDS = f"fast + 2 * metered + 4 * (web_searches > 0) + 8 * ({_PROMPT} > 200000) + 16 * ({_PROMPT} > 272000)"
# Within one session. SQLite sorts quickest by one leading integer.
_ALIKE = f"32 * CAST(time / {SLOT_SECONDS} AS INTEGER) + {_KINDS}, model, provider, region"
_SUMS = f"""SELECT session, model, provider, fast, region, metered, min(time), max(time), min({_PROMPT}),
    max({_PROMPT}), count(*), sum(input), sum(output), sum(cache_read), sum(cache_write),
    sum(min(cache_write_1h, cache_write)), sum(web_searches) FROM ledger"""
_STALE = "session IN (SELECT key FROM ledger_sessions WHERE NOT summed)"


class Sum(Struct, gc=False):
    """`first` and `last` are its replies' times, and `shortest` and `longest` their prompts' lengths."""

    session: int
    model: str | None
    provider: str | None
    fast: bool
    region: str | None
    metered: bool
    first: float
    last: float
    shortest: int
    longest: int
    replies: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    web_searches: int


def renew_sums(database: sqlite3.Connection) -> None:
    """In the transaction that changed the ledger."""
    database.execute(f"DELETE FROM ledger_sums WHERE {_STALE}")
    stale = database.execute("SELECT key FROM ledger_sessions WHERE NOT summed").fetchall()
    database.executemany(f"INSERT INTO ledger_sums {_SUMS} WHERE session = ? GROUP BY {_ALIKE}", stale)
    database.execute("UPDATE ledger_sessions SET summed = 1 WHERE NOT summed")


def renew_sums_from(database: sqlite3.Connection, session: int, time: float) -> None:
    """For a session whose replies changed only from that time on. A long one takes a while to sum whole."""
    bounds = session, time // SLOT_SECONDS * SLOT_SECONDS
    database.execute("DELETE FROM ledger_sums WHERE session = ? AND first >= ?", bounds)
    database.execute(f"INSERT INTO ledger_sums {_SUMS} WHERE session = ? AND time >= ? GROUP BY {_ALIKE}", bounds)


def read_sums(database: sqlite3.Connection, is_mixed: Callable[[Sum], bool], since: float, until: float) -> list[Sum]:
    """Those of that time, and a few beside it.

    A quarter of an hour in which any of a session's sums `is_mixed` is given reply by reply.
    """
    query = f"""SELECT * FROM ledger_sums WHERE first BETWEEN ? AND ?
        UNION ALL {_SUMS} WHERE {_STALE} GROUP BY session, {_ALIKE}"""
    sums = [Sum(*row) for row in database.execute(query, (since - SLOT_SECONDS, until + SLOT_SECONDS))]
    mixed = set(map(_slot, filter(is_mixed, sums)))
    if mixed:
        sums = [one for one in sums if _slot(one) not in mixed]
    for session in {session for session, _ in mixed}:
        replies = (Sum(*row) for row in database.execute(f"{_SUMS} WHERE session = ? GROUP BY reply", (session,)))
        sums += [reply for reply in replies if _slot(reply) in mixed]
    return sums


def _slot(one: Sum) -> tuple[int, int]:
    return one.session, int(one.first / SLOT_SECONDS)
