"""What the tower asks of a reader."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Protocol

from msgspec import Struct

from tailtower.model.evidence import Facts
from tailtower.sources.files import Records, regular_file
from tailtower.sources.source import Log, Source


class Cursor(Struct, frozen=True, array_like=True):
    """A place between two records. Only its reader knows what the fields mean."""

    offset: int = 0
    inner: int = 0
    key: str = ""


class Stamp(Struct, frozen=True, array_like=True):
    """Unchanged as long as there is nothing new to read. `modified` is in nanoseconds."""

    size: int = 0
    modified: int = 0
    changed: int = 0
    inode: int = 0
    companions: tuple[int, ...] = ()


class NotReadyError(Exception):
    """The log is half written or locked. What is known of it stands, and it is tried again."""


class OpenLog(Protocol):
    def seal(self, cursor: Cursor) -> str:
        """It differs once the records before the cursor are not those that were read. An empty one fits nothing."""
        ...

    def records(self, cursor: Cursor) -> Iterator[tuple[Records, Cursor]]:
        """Batches of about 128 KB at most, each with the cursor after it. Any cursor gives the same records again."""
        ...


class Reader(ABC):
    """One serves all of a source's logs of its format, from several threads."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @abstractmethod
    def open(self, log: Log) -> AbstractContextManager[OpenLog]: ...

    def read_facts(self, opened: OpenLog, facts: Facts) -> None:  # noqa: B027
        """Notes what the log holds besides records, before those are decoded."""

    def logs_in(self, file: Log, changed_only: bool) -> list[Log]:
        """The sessions of a file. After a notification, only those that changed are wanted."""
        return [file]

    def stamp(self, log: Log) -> Stamp | None:
        """None if the log is gone."""
        found = regular_file(log.path)
        if found is None:
            return None
        companions = tuple(found.st_mtime_ns if found else 0 for found in map(regular_file, log.companions))
        return Stamp(found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino, companions)

    @abstractmethod
    def unread(self, stamp: Stamp, cursor: Cursor) -> int:
        """About how many bytes of records lie after the cursor."""
