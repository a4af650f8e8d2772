"""Rows of styled text, and the widget that sends a terminal only the cells that changed."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tailtower.model.plain import plain_line
from tailtower.terminal.cells import fit

Piece = tuple[str, str]
"""Text, which is never read as markup, and its style."""
Row = list[Piece]


def cell(text: str | None, width: int, style: str = "", right: bool = False) -> Piece:
    """Text from anywhere, as one plain line of exactly this width."""
    fitted = fit(plain_line(text or ""), width) if width > 0 else ""
    kept = fitted.rstrip()
    return (fitted[len(kept) :] + kept if right else fitted), style


def width_of(row: Row) -> int:
    return sum(cell_len(text) for text, _ in row)


def spread(left: Row, right: Row, width: int, filler: Piece = (" ", "")) -> Row:
    """`right` is left out where both do not fit."""
    right = right if width_of(left) + width_of(right) < width else []
    return [*left, (filler[0] * (width - width_of(left) - width_of(right)), filler[1]), *right]


def restyled(row: Row, style: str) -> Row:
    return [(text, style) for text, _ in row]


class Sheet(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._rows: Sequence[Row] = ()

    def show(self, rows: Sequence[Row]) -> None:
        before, self._rows = self._rows, rows
        for y, (old, new) in enumerate(zip_longest(before, rows, fillvalue=Row())):
            if old != new:
                start, end = _changed_span(old, new)
                self.refresh(Region(start, y, end - start, 1))

    def render_line(self, y: int) -> Strip:
        row, base = self._rows[y] if y < len(self._rows) else [], self.rich_style
        segments = [Segment(text, base + Style.parse(style or "none")) for text, style in row if text]
        return Strip(segments).adjust_cell_length(self.size.width, base).simplify()


def _changed_span(old: Row, new: Row) -> tuple[int, int]:
    differing = [place for place, (was, now) in enumerate(zip_longest(old, new)) if was != now]
    last = differing[-1] + 1 if width_of(old) == width_of(new) else None
    return width_of(new[: differing[0]]), max(width_of(old[:last]), width_of(new[:last]))
