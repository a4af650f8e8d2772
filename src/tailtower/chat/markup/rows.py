"""A message as lines, each of which can be written, and cut, by itself."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Style = Literal["plain", "strong", "emphasis", "mono"]


class Run(NamedTuple):
    """Literal text, with no line break."""

    text: str
    style: Style = "plain"


class Fence(NamedTuple):
    """`number` tells a code block from the one next to it."""

    number: int
    language: str


class Row(NamedTuple):
    """A `label` belongs in one part with the row after it."""

    runs: tuple[Run, ...] = ()
    quoted: bool = False
    fence: Fence | None = None
    label: bool = False

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def is_gap(self) -> bool:
        return self.fence is None and not self.text.strip()

    def cut(self, at: int) -> tuple["Row", "Row"]:
        """The row before that character, and the row from it on."""
        for number, (text, style) in enumerate(self.runs):
            if at < len(text):
                head = (*self.runs[:number], Run(text[:at], style))
                return self._replace(runs=head), self._replace(runs=(Run(text[at:], style), *self.runs[number + 1 :]))
            at -= len(text)
        return self, self._replace(runs=())


def code_rows(text: str, fence: Fence) -> list[Row]:
    return [Row((Run(line),), fence=fence) for line in text.split("\n")]


def without_outer_gaps(rows: Iterable[Row]) -> list[Row]:
    rows = list(rows)
    filled = [at for at, row in enumerate(rows) if not row.is_gap]
    return rows[filled[0] : filled[-1] + 1] if filled else []
