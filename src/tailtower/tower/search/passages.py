"""The searchable texts of events."""

from collections.abc import Iterable, Iterator, Mapping

from tailtower.model.events import Call, CallAction, Event, Inherited, Notice, Prompt, Reply, Result, Thinking
from tailtower.model.search import INDEXED_KINDS, SearchKind
from tailtower.store.texts import Passage, TextChange
from tailtower.tower.search.words import index_words

_TARGET_KINDS: Mapping[CallAction, SearchKind] = {
    "read": "path",
    "edit": "path",
    "delete": "path",
    "question": "reply",
    "plan": "reply",
}
_WITH_TEXT = (Prompt, Reply, Call, Result)


def texts_of(event: Event) -> Iterator[tuple[SearchKind, str]]:
    if isinstance(event, Prompt):
        yield "prompt", event.text
    elif isinstance(event, Reply):
        yield "reply", event.text
    elif isinstance(event, Call):
        yield _TARGET_KINDS.get(event.action, "command"), event.target
    elif isinstance(event, Result):
        # One patch can change many files, of which its call names one.
        if event.action == "edit" and (others := [one.path for one in event.changes if one.path != event.target]):
            yield "path", "\n".join(others)
        yield "output", event.output
    elif isinstance(event, Thinking):
        yield "thinking", event.text
    elif isinstance(event, Notice):
        yield "output", event.text


class Collector:
    """Gathers what one read changes in the index. `first_seq` is where that read starts."""

    def __init__(self, first_seq: int) -> None:
        self._first_seq, self._inherited_before = first_seq, 0
        self._passages: dict[int, Passage] = {}
        self._replaced: set[int] = set()

    def take(self, events: Iterable[Event]) -> None:
        passages = self._passages
        for event in events:
            seq = event.seq
            if isinstance(event, Inherited):
                self._inherited_before = seq
                continue
            if seq < self._first_seq:
                self._replaced.add(seq)
            passages.pop(seq, None)
            if isinstance(event, _WITH_TEXT):
                for kind, written in texts_of(event):
                    if written and kind in INDEXED_KINDS:
                        text = written if written.isascii() else written.encode(errors="replace").decode()
                        passages[seq] = Passage(seq, kind, event.time, text, index_words(text))

    def fill(self, change: TextChange) -> TextChange:
        change.passages = [one for one in self._passages.values() if one.seq >= self._inherited_before]
        change.replaced, change.inherited_before = self._replaced, self._inherited_before
        return change
