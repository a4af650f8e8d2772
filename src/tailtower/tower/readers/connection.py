"""Looking into another program's SQLite database, one short read at a time."""

import contextlib
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tailtower.sources.files import regular_file
from tailtower.tower.readers.base import NotReadyError

BUSY_SECONDS = 0.01
_HARMLESS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION)
_PASSING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)


class FileState(NamedTuple):
    modified: int
    size: int
    inode: int


class Files(NamedTuple):
    """Only ever looked at with stat: closing any descriptor of theirs would drop SQLite's locks in this process."""

    database: FileState | None
    wal: FileState | None
    journal: FileState | None

    @classmethod
    def at(cls, path: str) -> "Files":
        found = map(regular_file, (path, f"{path}-wal", f"{path}-journal"))
        return cls(*(one and FileState(one.st_mtime_ns, one.st_size, one.st_ino) for one in found))


class Snapshot:
    def __init__(self, connection: sqlite3.Connection, path: str, at_rest: Files | None) -> None:
        self._connection, self._path, self._at_rest = connection, path, at_rest

    def select(self, query: str, parameters: Sequence[Any]) -> Iterator[Any]:
        return self._connection.execute(query, parameters)

    def confirm(self) -> None:
        """A database at rest is read without locks, so what was read counts only if it is at rest still."""
        if self._at_rest and self._at_rest != Files.at(self._path):
            raise NotReadyError


@contextlib.contextmanager
def snapshot(path: str, tables: Collection[str]) -> Iterator[Snapshot]:
    """One read transaction on a connection of its own, which can select from `tables` and do nothing else."""

    def authorize(action: int, table: str | None, *_: str | None) -> int:
        allowed = action in _HARMLESS or (action == sqlite3.SQLITE_READ and table in tables)
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    files = Files.at(path)
    if files.database is None:
        raise FileNotFoundError(path)
    # With no -wal file every row is in the database itself, and a plain read-only open would leave two new files.
    at_rest = None if files.wal or files.journal else files
    uri = f"{Path(path).as_uri()}?mode=ro{'&immutable=1' if at_rest else ''}"
    with contextlib.closing(sqlite3.connect(uri, timeout=BUSY_SECONDS, isolation_level=None, uri=True)) as connection:
        opened = Snapshot(connection, path, at_rest)
        try:
            connection.text_factory = bytes
            connection.execute("BEGIN")
            connection.set_authorizer(authorize)
            yield opened
        except sqlite3.DatabaseError as error:
            opened.confirm()
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _PASSING:
                raise NotReadyError from None
            raise
