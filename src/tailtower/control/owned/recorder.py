"""Keeps an owned session's journal, where it needs one."""

from collections.abc import Callable

from tailtower.control.owned.journal import Journal
from tailtower.model.errors import TailtowerError

Entry = Callable[[Journal], None]


class Recorder:
    """While `undecided`, entries are put by: the agent may turn out to write no log of its own."""

    def __init__(self, undecided: bool, on_trouble: Callable[[str], None]) -> None:
        self.journal: Journal | None = None
        self._put_by: list[Entry] | None = [] if undecided else None
        self._on_trouble = on_trouble

    @property
    def undecided(self) -> bool:
        return self._put_by is not None

    def decide(self, journal: Journal | None) -> None:
        put_by, self._put_by, self.journal = self._put_by or [], None, journal
        for entry in put_by:
            self.record(entry)

    def record(self, entry: Entry) -> None:
        if self._put_by is not None:
            self._put_by.append(entry)
        elif self.journal:
            try:
                entry(self.journal)
            except TailtowerError as error:
                self._on_trouble(str(error))
