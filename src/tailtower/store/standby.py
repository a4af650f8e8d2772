"""The durable database on a full disk, where SQLite has no room for the shared memory that even a read needs."""

import contextlib
import sqlite3
from pathlib import Path
from typing import Any, cast

from tailtower.model.errors import TailtowerError
from tailtower.store.database import is_full, why_unwritable
from tailtower.store.durable import FILE_NAME, copy_durable, open_durable


class DiskFullError(TailtowerError, sqlite3.OperationalError):
    """Caught wherever a failed write is, and a clear line anywhere else."""


def open_or_stand_by(folder: Path) -> sqlite3.Connection:
    try:
        return open_durable(folder)
    except (TailtowerError, OSError):
        if not is_full(folder):
            raise
        return cast(sqlite3.Connection, Standby(folder))


class Standby:
    """Stands for a connection. Until the file opens, it reads from a copy in memory and refuses to write."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._is_file = folder, False
        self._database, self._copied = self._copy()

    def execute(self, statement: str, parameters: Any = ()) -> sqlite3.Cursor:
        if not (self._is_file or self._database.in_transaction):
            self._try_the_file()
        try:
            return self._database.execute(statement, parameters)
        except sqlite3.OperationalError as error:
            if self._is_file:
                raise
            raise DiskFullError(why_unwritable(error, self._folder)) from error

    def executemany(self, statement: str, rows: Any) -> sqlite3.Cursor:
        return self._database.executemany(statement, rows)

    def __enter__(self) -> None:
        self._database.__enter__()

    def __exit__(self, *failure: Any) -> None:
        self._database.__exit__(*failure)

    def close(self) -> None:
        self._database.close()

    def _try_the_file(self) -> None:
        outdated = self._database
        try:
            self._database, self._is_file = open_durable(self._folder), True
        except (TailtowerError, OSError):
            if self._stamps() == self._copied:
                return
            # In a moment with room, another process wrote. It may have revoked a pairing.
            self._database, self._copied = self._copy()
        outdated.close()

    def _copy(self) -> tuple[sqlite3.Connection, list[tuple[int, int]]]:
        stamps = self._stamps()
        try:
            copy = copy_durable(self._folder)
        except sqlite3.Error as error:
            raise DiskFullError(f"cannot read {self._folder / FILE_NAME}: {error}") from error
        copy.execute("PRAGMA query_only = ON")
        return copy, stamps

    def _stamps(self) -> list[tuple[int, int]]:
        """Each try leaves an empty journal, which is no change."""
        found = []
        for name in (FILE_NAME, f"{FILE_NAME}-wal"):
            with contextlib.suppress(FileNotFoundError):
                found.append((self._folder / name).stat())
        return [(file.st_size, file.st_mtime_ns) for file in found if file.st_size]
