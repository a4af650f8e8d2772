"""Searching what was said and done."""

from typing import Literal, Protocol, TypeVar

from msgspec import Struct

from tailtower.model.fleet import Member
from tailtower.model.session import Indexing, Project
from tailtower.model.text import HostedId, Id, Label, Moment

SearchKind = Literal["prompt", "reply", "title", "command", "path", "thinking", "output"]
INDEXED_KINDS: tuple[SearchKind, ...] = ("prompt", "reply", "title", "command", "path")
SCANNED_KINDS: tuple[SearchKind, ...] = ("thinking", "output")
MOST_HITS = 1000
T = TypeVar("T")


class Masker(Protocol):
    """The asker's privacy door. A search needs it, since only what still matches after masking is a hit."""

    def show(self, value: T, *, whole: bool = False) -> T: ...


class SearchQuery(Struct, kw_only=True):
    """`text` is as typed. `agents` are sources' names, and `project` is a project's ref, name or folder.

    With no `kinds`, a search covers the indexed ones and a scan all. `since` and `until` are in Unix seconds, and
    `until` itself is left out. `wide` snippets are for another machine, which masks, matches and cuts them anew.
    """

    text: str
    limit: int = 20
    agents: list[str] = []
    project: str | None = None
    kinds: list[SearchKind] = []
    since: float | None = None
    until: float | None = None
    host: str | None = None
    wide: bool = False


class Hit(Struct, kw_only=True):
    """`snippet` is one line, masked before it was cut. `highlights` are its matches, from and to, in code points.

    A title's hit names the session's first event. `parent` is set for a subagent.
    """

    session: HostedId
    event: Id
    snippet: str
    highlights: list[tuple[int, int]]
    seq: int
    kind: SearchKind
    time: Moment
    source: Id
    source_label: Id
    title: Label | None
    project: Project | None
    parent: HostedId | None
    host: Id | None = None


class SearchAnswer(Struct):
    """Newest first. With `more`, a higher limit gives more. While `indexing`, older hits may be missing."""

    hits: list[Hit]
    more: bool = False
    indexing: Indexing | None = None
    missing: list[Member] = []


class ScanStep(Struct):
    """`hits` are the newest found so far, and replace those of the step before. The last step is `done`."""

    hits: list[Hit]
    progress: Indexing
    more: bool = False
    done: bool = False
    missing: list[Member] = []
