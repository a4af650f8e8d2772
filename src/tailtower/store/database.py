"""Opening databases that only their owner can read."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from tailtower.config.folders import private_dir
from tailtower.model.errors import TailtowerError

BUSY_SECONDS = 10
LEAST_ROOM = 1 << 20


def connect(path: Path, timeout: float = BUSY_SECONDS) -> sqlite3.Connection:
    private_dir(path.parent)
    # Only a new file is opened here: closing any handle to a database drops this process's locks on it.
    with contextlib.suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    return sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False)


def connect_shared(path: Path) -> sqlite3.Connection:
    """For many readers beside one writer."""
    database = connect(path)
    try:
        # Two processes that switch a new file to WAL at once are refused without a wait; the winner does it for both.
        with contextlib.suppress(sqlite3.OperationalError):
            database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA journal_size_limit = 4000000")
    except sqlite3.Error:
        database.close()
        raise
    return database


def why_unwritable(error: Exception, *folders: Path) -> str:
    """SQLite calls a full disk an I/O error if it is the shared memory that finds no room."""
    full = next(filter(is_full, folders), None)
    return f"the disk that holds {full} is full" if full else str(error)


def is_full(folder: Path) -> bool:
    """There may have been no room to make the folder itself."""
    import shutil

    for place in (folder, *folder.parents):
        with contextlib.suppress(OSError):
            return shutil.disk_usage(place).free < LEAST_ROOM
    return False


def remove_database(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(OSError):
            Path(f"{path}{suffix}").unlink()


@contextlib.contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


@contextlib.contextmanager
def saving(database: sqlite3.Connection) -> Iterator[None]:
    """A transaction that a person asked for, who is told if it fails."""
    try:
        with transaction(database):
            yield
    except sqlite3.Error as error:
        raise TailtowerError(f"cannot save that: {error}") from error


class IndexLock:
    """Held by the one process that writes the cache and the ledger. The system frees it when that process dies."""

    def __init__(self, path: Path) -> None:
        self._database = connect(path, timeout=0)
        self.held = False

    def take(self) -> bool:
        if not self.held:
            with contextlib.suppress(sqlite3.OperationalError):
                self._database.execute("PRAGMA journal_mode = OFF")
                self._database.execute("BEGIN EXCLUSIVE")
                self.held = True
        return self.held

    def close(self) -> None:
        self._database.close()
