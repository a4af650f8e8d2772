"""From a text that matches to a hit: masked first, then matched again, then cut."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from tailtower.model.events import Event
from tailtower.model.plain import plain
from tailtower.model.search import INDEXED_KINDS, SCANNED_KINDS, Hit, Masker, SearchKind, SearchQuery
from tailtower.model.session import Project
from tailtower.tower.search.passages import texts_of
from tailtower.tower.search.terms import Range, Terms
from tailtower.tower.search.unmarked import unmarked
from tailtower.tower.search.words import composed

BEFORE, SNIPPET_LENGTH = 60, 240
# Of each term, and on each side of one. The margin is far wider than a snippet, so what is masked there is whole.
WIDE_MATCHES, WIDE_MARGIN = 3, 1000
_GAP = "\n…\n"
_BLANKS = re.compile(r"\s+")


class Found(NamedTuple):
    """Their order is that in time."""

    time: float
    log_id: str
    seq: int
    kind: SearchKind
    snippet: str
    highlights: list[Range]


class Wanted(NamedTuple):
    """What a query asks of a text as it is."""

    terms: Terms
    kinds: set[SearchKind]
    since: float
    until: float

    def holds(self, kind: SearchKind, time: float, text: str) -> bool:
        return kind in self.kinds and self.since <= time < self.until and self.terms.match(composed(text))

    def kinds_of(self, event: Event) -> list[SearchKind]:
        return [kind for kind, text in texts_of(event) if self.holds(kind, event.time, text)]


class Sieve:
    """One query, for one asker. A text must match as it is and as that asker would see it."""

    def __init__(self, query: SearchQuery, usual_kinds: Iterable[SearchKind], door: Masker) -> None:
        self.terms, self.kinds, self.door = Terms(query.text), set(query.kinds or usual_kinds), door
        self.since = float("-inf") if query.since is None else query.since
        self.until = float("inf") if query.until is None else query.until
        self.wanted = Wanted(self.terms, self.kinds, self.since, self.until)
        self.limit, self._wide = query.limit, query.wide

    def text(self, log_id: str, seq: int, kind: SearchKind, time: float, text: str) -> Found | None:
        """For a text whose surroundings have no bearing on its masking."""
        if self.wanted.holds(kind, time, text):
            return self._found(log_id, seq, kind, time, self.door.show(text, whole=True))
        return None

    def events(self, log_id: str, events: Iterable[Event]) -> Iterator[Found]:
        """The door sees the whole event, since an output is masked by where it came from."""
        for event in events:
            for kind in self.wanted.kinds_of(event):
                shown = dict(texts_of(self.door.show(event, whole=True))).get(kind, "")
                if found := self._found(log_id, event.seq, kind, event.time, shown):
                    yield found

    def newest(self, found: Iterable[Found]) -> list[Found]:
        """One more than the limit, which tells whether there are more."""
        return sorted(found, reverse=True)[: self.limit + 1]

    def _found(self, log_id: str, seq: int, kind: SearchKind, time: float, masked: str) -> Found | None:
        masked = composed(masked)
        if not self.terms.match(masked):
            return None
        if self._wide:
            return Found(time, log_id, seq, kind, _around(masked, self.terms.ranges(masked, WIDE_MATCHES)), [])
        # After a cut, nothing tells what is code. And a search for a mark, or for a link's address, must show it.
        words = unmarked(masked) if kind in ("reply", "thinking") and _GAP not in masked else masked
        if len(words) < len(masked) and self.terms.match(words):
            masked = words
        line = _BLANKS.sub(" ", plain(masked)).strip()
        return Found(time, log_id, seq, kind, *_cut(line, self.terms.ranges(line)))


def sifted(query: SearchQuery, door: Masker, hits: Iterable[Hit]) -> list[Hit]:
    """Those of another machine's wide hits that still match behind this door, cut as any other."""
    sieve = Sieve(replace(query, since=None, until=None), INDEXED_KINDS + SCANNED_KINDS, door)
    return [
        replace(hit, snippet=found.snippet, highlights=found.highlights)
        for hit in hits
        if not query.project or (hit.project and is_meant(door.show(hit.project), query.project))
        if (found := sieve.text(hit.session, hit.seq, hit.kind, hit.time, hit.snippet))
    ]


def is_meant(shown: Project, typed: str) -> bool:
    """A name is compared as the asker sees it, or the filter would confirm a masked one."""
    return typed.rstrip("/\\").casefold() in (shown.ref.casefold(), shown.name.casefold(), shown.root.casefold())


def _around(text: str, ranges: list[Range]) -> str:
    pieces, done = [], 0
    for begin, end in ranges:
        start = max(done, begin - WIDE_MARGIN)
        pieces += [_GAP * (start > done), text[start : end + WIDE_MARGIN]]
        done = end + WIDE_MARGIN
    return "".join(pieces)


def _cut(line: str, ranges: list[Range]) -> tuple[str, list[Range]]:
    first = ranges[0][0] if ranges else 0
    start = max(0, first - BEFORE)
    if start and (space := line.find(" ", start, first)) >= 0:
        start = space + 1
    end, lead = start + SNIPPET_LENGTH, "…" * (start > 0)
    shift = len(lead) - start
    inside = [(begin + shift, min(stop, end) + shift) for begin, stop in ranges if begin < end]
    return lead + line[start:end] + "…" * (end < len(line)), inside
