"""The database that outlives logs and releases, and its migrations."""

import contextlib
import sqlite3
from pathlib import Path

from tailtower.model.errors import TailtowerError
from tailtower.store.database import connect_shared, transaction, why_unwritable

FILE_NAME = "tailtower.db"
# Step n leads from format n to n + 1. A released step never changes.
MIGRATIONS = (
    (
        "CREATE TABLE identity (id TEXT NOT NULL)",
        "INSERT INTO identity VALUES (lower(hex(randomblob(16))))",
        "CREATE TABLE nicknames (session TEXT PRIMARY KEY, nickname TEXT NOT NULL) WITHOUT ROWID",
        "CREATE TABLE seen (session TEXT PRIMARY KEY, until REAL NOT NULL) WITHOUT ROWID",
        """CREATE TABLE ledger_sessions (
            key INTEGER PRIMARY KEY, source TEXT NOT NULL, native_id TEXT NOT NULL,
            parent_native_id TEXT, cwd TEXT, decoder INTEGER NOT NULL, UNIQUE (source, native_id))""",
        """CREATE TABLE ledger (
            session INTEGER NOT NULL REFERENCES ledger_sessions, in_log INTEGER NOT NULL,
            reply TEXT NOT NULL, time REAL NOT NULL, model TEXT, provider TEXT,
            input INTEGER NOT NULL, output INTEGER NOT NULL, cache_read INTEGER NOT NULL, cache_write INTEGER NOT NULL,
            cache_write_1h INTEGER NOT NULL, web_searches INTEGER NOT NULL,
            fast INTEGER NOT NULL, region TEXT, metered INTEGER NOT NULL,
            PRIMARY KEY (session, reply)) WITHOUT ROWID""",
    ),
    (
        """CREATE TABLE audit (
            entry INTEGER PRIMARY KEY, time REAL NOT NULL, actor TEXT NOT NULL, surface TEXT NOT NULL,
            action TEXT NOT NULL, session TEXT, outcome TEXT NOT NULL)""",
    ),
    (
        "CREATE TABLE chat_heard (platform TEXT, key TEXT, time REAL NOT NULL, PRIMARY KEY (platform, key))",
        "CREATE INDEX chat_heard_by_time ON chat_heard (time)",
        """CREATE TABLE chat_sent (
            platform TEXT, message TEXT, session TEXT NOT NULL, time REAL NOT NULL, PRIMARY KEY (platform, message))""",
        "CREATE INDEX chat_sent_by_time ON chat_sent (time)",
        """CREATE TABLE chat_pairings (
            platform TEXT, sender TEXT, room TEXT, direct INTEGER NOT NULL, time REAL NOT NULL,
            PRIMARY KEY (platform, sender, room))""",
        "CREATE TABLE chat_state (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE chat_history (number INTEGER PRIMARY KEY, person TEXT NOT NULL, entry BLOB NOT NULL)",
    ),
    ("CREATE TABLE endings (session TEXT PRIMARY KEY, time REAL NOT NULL) WITHOUT ROWID",),
    (
        "ALTER TABLE ledger_sessions ADD summed INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE ledger_sessions ADD trimmed INTEGER NOT NULL DEFAULT 0",
        """CREATE TABLE ledger_sums (
            session INTEGER NOT NULL, model TEXT, provider TEXT, fast INTEGER, region TEXT, metered INTEGER,
            first REAL, last REAL, shortest INTEGER, longest INTEGER, replies INTEGER, input INTEGER, output INTEGER,
            cache_read INTEGER, cache_write INTEGER, cache_write_1h INTEGER, web_searches INTEGER)""",
        "CREATE INDEX ledger_sums_by_session ON ledger_sums (session)",
        "CREATE TABLE forgotten (session TEXT, since REAL NOT NULL, until REAL NOT NULL)",
        "CREATE INDEX forgotten_by_session ON forgotten (session)",
        """CREATE TABLE limit_windows (
            source TEXT, name TEXT, used_percent REAL NOT NULL, minutes INTEGER, resets REAL, seen REAL NOT NULL,
            PRIMARY KEY (source, name))""",
    ),
    (
        """CREATE TABLE browsers (
            id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, name TEXT NOT NULL, control INTEGER NOT NULL,
            created REAL NOT NULL, last_seen REAL NOT NULL, parent TEXT)""",
        """CREATE TABLE browser_codes (
            hash TEXT PRIMARY KEY, control INTEGER NOT NULL, expires REAL NOT NULL, parent TEXT)""",
    ),
    ("CREATE TABLE credits (source TEXT PRIMARY KEY, balance REAL, unlimited INTEGER NOT NULL, seen REAL NOT NULL)",),
)


class NewerFormatError(TailtowerError):
    """The database is sound, and of a later release."""


def open_durable(folder: Path) -> sqlite3.Connection:
    """Unlike the cache, a damaged or newer file is left as it is."""
    path = folder / FILE_NAME
    try:
        database = connect_shared(path)
        try:
            _migrate(database, path)
        except BaseException:
            database.close()
            raise
    except sqlite3.Error as error:
        raise TailtowerError(f"cannot open {path}: {why_unwritable(error, folder)}") from error
    return database


def scratch_durable() -> sqlite3.Connection:
    """An empty one, in memory."""
    database = sqlite3.connect(":memory:", isolation_level=None)
    _migrate(database, Path(FILE_NAME))
    return database


def open_or_copy_durable(folder: Path) -> tuple[sqlite3.Connection, bool]:
    """With whether it is the file. On a full disk, where that cannot be opened for writing, it is a copy in memory."""
    try:
        return open_durable(folder), True
    except (TailtowerError, OSError) as error:
        try:
            return copy_durable(folder), False
        except (sqlite3.Error, TailtowerError):
            raise error from None


def copy_durable(folder: Path) -> sqlite3.Connection:
    """In memory. Making it needs no room on the disk."""
    path, copy = folder / FILE_NAME, sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    try:
        if path.exists() and path.stat().st_size:
            with contextlib.closing(sqlite3.connect(path)) as file:
                file.execute("PRAGMA locking_mode = EXCLUSIVE")  # This needs no file of shared memory.
                file.execute("SELECT count(*) FROM sqlite_schema")  # A backup would wait for a lock for ever.
                file.backup(copy)
        _migrate(copy, path)
    except BaseException:
        copy.close()
        raise
    return copy


def identity(database: sqlite3.Connection) -> str:
    """Random, and made with the file."""
    return str(database.execute("SELECT id FROM identity").fetchone()[0])


def _format(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _migrate(database: sqlite3.Connection, path: Path) -> None:
    if _format(database) > len(MIGRATIONS):
        raise NewerFormatError(f"{path} was written by a newer tailtower: upgrade this one")
    if _format(database) < len(MIGRATIONS):
        with transaction(database):
            for step in MIGRATIONS[_format(database) :]:
                for statement in step:
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
