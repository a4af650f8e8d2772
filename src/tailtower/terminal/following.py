"""One session's events as rows, with the newest at the bottom."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from tailtower.model.events import Event
from tailtower.model.plain import plain
from tailtower.terminal.rows import Row
from tailtower.terminal.transcript import Transcript


class Following:
    """It keeps to the end until it is scrolled back, and then holds still while events arrive."""

    def __init__(self, session_id: str) -> None:
        self.session_id = session_id
        self.held: tuple[int, int] | None = None
        """The seq of the top row's event, and that row's place in it."""
        self._transcript, self._console = Transcript(full=False), Console()
        self._wrapped: dict[int, tuple[Event, int, list[Row]]] = {}

    def rows(self, events: Sequence[Event], width: int, height: int, scroll: int = 0) -> list[Row]:
        self._wrapped = {event.seq: self._wrapped[event.seq] for event in events if event.seq in self._wrapped}
        placed: list[tuple[tuple[int, int], Row]] = []
        for event in reversed(events):
            if len(placed) >= height and not (self.held or scroll):
                break
            placed += reversed([((event.seq, n), row) for n, row in enumerate(self._wrap(event, width))])
        placed.reverse()
        last = max(0, len(placed) - height)
        top = sum(place < self.held for place, _ in placed) if self.held else last
        top = max(0, min(last, top + scroll))
        self.held = placed[top][0] if top < last else None
        return [row for _, row in placed[top : top + height]]

    def _wrap(self, event: Event, width: int) -> list[Row]:
        known = self._wrapped.get(event.seq)
        if known is None or known[0] is not event or known[1] != width:
            text, style = self._transcript.words(event)
            rows: list[Row] = []
            for line in plain(text).expandtabs(4).splitlines():
                indent = min(len(line) - len(line.lstrip(" ")), width // 2)
                pieces = Text(line[indent:]).wrap(self._console, max(2, width - indent - 2))
                rows += [[(" " * (indent + 1) + piece.plain, style)] for piece in pieces]
            known = self._wrapped[event.seq] = event, width, rows
        return known[2]
