"""For each log: what a list needs (`entry`), and what reading on or paging needs (`progress`)."""

import contextlib
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from tailtower.store.database import connect_shared, remove_database, transaction

FILE_NAME = "logs-1.db"
_SCHEMA = "CREATE TABLE IF NOT EXISTS logs (id TEXT PRIMARY KEY, entry BLOB NOT NULL, progress BLOB NOT NULL)"


class Cache:
    """A damaged cache is made anew. `save` may run on another thread than the rest."""

    def __init__(self, folder: Path, name: str = FILE_NAME) -> None:
        self._path = folder / name
        self._opened = contextlib.ExitStack()
        try:
            self._open()
        except sqlite3.DatabaseError as error:
            self._start_over(error)

    def entries(self) -> Iterator[tuple[str, bytes]]:
        try:
            yield from self._reader.execute("SELECT id, entry FROM logs")
        except sqlite3.DatabaseError as error:
            self._start_over(error)

    def load(self, log_id: str) -> tuple[bytes, bytes] | None:
        with contextlib.suppress(sqlite3.DatabaseError):
            query = "SELECT entry, progress FROM logs WHERE id = ?"
            row: tuple[bytes, bytes] | None = self._reader.execute(query, (log_id,)).fetchone()
            return row
        return None

    def save(self, rows: Iterable[tuple[str, bytes, bytes]], gone: Collection[str]) -> None:
        with transaction(self._writer):
            self._writer.executemany("DELETE FROM logs WHERE id = ?", ((log_id,) for log_id in gone))
            self._writer.executemany("INSERT OR REPLACE INTO logs VALUES (?, ?, ?)", rows)
        if gone:  # The journal would keep a deleted log's title and last prompt.
            self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def restore_if_deleted(self) -> None:
        """The open connections still reach the deleted file. Not while a save is under way."""
        with contextlib.suppress(FileNotFoundError):
            if self._path.stat().st_ino == self._inode:
                return
        rows = self._reader.execute("SELECT id, entry, progress FROM logs").fetchall()
        self.close()
        self._open()
        self.save(rows, ())

    def close(self) -> None:
        self._opened.close()

    def _open(self) -> None:
        with contextlib.ExitStack() as opened:
            self._reader = opened.enter_context(contextlib.closing(connect_shared(self._path)))
            self._writer = opened.enter_context(contextlib.closing(connect_shared(self._path)))
            self._writer.execute("PRAGMA secure_delete = ON")
            self._writer.execute(_SCHEMA)
            self._inode = self._path.stat().st_ino
            self._opened = opened.pop_all()

    def _start_over(self, error: sqlite3.DatabaseError) -> None:
        if isinstance(error, sqlite3.OperationalError):  # Busy or full, not damaged.
            raise error
        self.close()
        remove_database(self._path)
        self._open()
