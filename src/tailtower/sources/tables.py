"""What the tower asks of a source whose sessions are rows in one SQLite database."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from tailtower.model.events import Damage
from tailtower.model.evidence import Facts

Select = Callable[[str, Sequence[Any]], Iterator[Any]]
"""Runs one query with its parameters, and gives its rows. Text comes as bytes."""


class Listed(NamedTuple):
    """A session. `version` changes with any of its rows, and `modified` is in nanoseconds."""

    native_id: str
    parent: str | None
    groups: int
    modified: int
    version: int


class Group(NamedTuple):
    """Rows that settle together, such as a message and its parts, as records. Each has a name that never changes.

    Until the group has settled, records should be added at the end only: any other change has the session read
    again. Once it has, `after` is the place from which the next group is found.
    """

    records: list[tuple[str, bytes | Damage]]
    after: str | None


class Tables(ABC):
    """The queries. The calls of one read all see the same state of the database. The place before all is ""."""

    allowed: ClassVar[frozenset[str]]
    """A query that names any other table is refused."""

    @abstractmethod
    def sessions(self, select: Select, only: Sequence[str] | None) -> Mapping[str, Listed]: ...

    @abstractmethod
    def changes(self, select: Select, mark: object) -> tuple[object, list[str] | None]:
        """A new mark, and the sessions that changed since the old one: None if that is None or no longer tells."""

    @abstractmethod
    def groups(self, select: Select, session: str, place: str) -> Iterator[Group]:
        """In order, up to the first that has not settled."""

    @abstractmethod
    def intact(self, select: Select, session: str, place: str) -> bool:
        """Whether the groups before this place are still those that were given."""

    @abstractmethod
    def read_facts(self, select: Select, session: str, facts: Facts) -> None:
        """Notes what is overwritten in place and so can be no record, such as a title."""
