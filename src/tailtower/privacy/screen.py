"""Masks a terminal's screen, where a secret can be cut by the edge of the pane, of a box or of a table's cell.

The rows are read in several ways, joined as they may have been wrapped. What any reading hides is hidden.
"""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate, count, pairwise
from typing import NamedTuple

from rich.cells import cell_len

from tailtower.model.plain import MASK, plain

_COLOUR = re.compile(r"(\x1b\[[0-9;:]*m)")
_BORDERS = "│┃║▌▐"
_CELL = re.compile(rf"(?<=[{_BORDERS}|])[^{_BORDERS}|]{{6,}}")
_TEXT = rf"[^\s{_BORDERS}]"
# Where a row's text lies: between borders; after a diff's sign too; and only up to a gap, beyond which is a sidebar.
_MARGINS = (
    re.compile(rf"[\s{_BORDERS}⎿]*(.*{_TEXT})?"),
    re.compile(rf"(?:[^\w+-]*\d*\s[+-]|[>+-])?[\s{_BORDERS}⎿]*(.*{_TEXT})?"),
    re.compile(rf"[\s{_BORDERS}⎿]*({_TEXT}+(?: {_TEXT}+)*)?"),
)
_MASKED = re.compile(f"{MASK}+")
# A program wraps at a width of its own, which the screen does not tell.
NARROWEST_WRAP = 36
EDGE = 12
FEW_ROWS = 4


class _Piece(NamedTuple):
    """Text of one row. `at` is its place in the whole screen, and it ends `width` cells into a space of `room`."""

    text: str
    at: int
    width: int
    room: int


Reading = list[_Piece | str]


def masked_screen(text: str, above: str, columns: int, mask: Callable[[str], str]) -> str:
    """`above` has scrolled away, and may hold a secret's beginning. Of escape sequences, only colours stay."""
    parts = [part if index % 2 else plain(part) for index, part in enumerate(_COLOUR.split(text))]
    above = plain(above)
    whole = above + "".join(parts[::2])
    shown = list(mask(whole))
    for reading in dict.fromkeys(tuple(one) for lane in _lanes(whole, columns) for one in _readings(lane)):
        texts = [item if isinstance(item, str) else item.text for item in reading]
        if MASK in (masked := mask("".join(texts))):
            for item, start in zip(reading, accumulate(map(len, texts), initial=0), strict=False):
                if not isinstance(item, str):
                    for run in _MASKED.finditer(masked[start : start + len(item.text)]):
                        shown[item.at + run.start() : item.at + run.end()] = run[0]
    for index, (start, end) in enumerate(pairwise(accumulate(map(len, parts[::2]), initial=len(above)))):
        parts[index * 2] = "".join(shown[start:end])
    return mask("".join(parts))  # A colour code may be all that parts a key from the word before it.


def _lanes(whole: str, columns: int) -> Iterator[list[_Piece]]:
    """Each is one piece of each row, which may go on in the next."""
    texts = whole.split("\n")
    rows = list(zip(texts, accumulate((len(row) + 1 for row in texts), initial=0), strict=False))
    for margin in _MARGINS:
        yield [_piece(row, at, columns, margin) for row, at in rows]
    cells = [
        [_piece(cell[0], at + cell.start(), cell_len(cell[0]), _MARGINS[0]) for cell in _CELL.finditer(row)]
        for row, at in rows
    ]
    for index in range(max(map(len, cells))):
        yield [row[index] if index < len(row) else _Piece("", 0, 0, 0) for row in cells]


def _piece(row: str, at: int, room: int, margin: re.Pattern[str]) -> _Piece:
    found = margin.match(row)
    assert found
    start, end = found.span(1) if found[1] else (0, 0)
    return _Piece(row[start:end], at + start, cell_len(row[:end]), room)


def _readings(lane: list[_Piece]) -> Iterator[Reading]:
    cuts = [*(_may_be_cut(upper, lower) for upper, lower in pairwise(lane)), False]
    breaks = [*(" " if _may_be_wrapped(upper, lower) else "\n" for upper, lower in pairwise(lane)), "\n"]
    for joints in (breaks, ["" if cut else joint for cut, joint in zip(cuts, breaks, strict=True)]):
        yield [item for pair in zip(lane, joints, strict=True) for item in pair]
    # Joining too much hides a key's edges, so each word that may be cut is also read alone, after the row before it.
    for first in filter(cuts.__getitem__, range(len(lane))):
        before: Reading = [lane[first - 1], breaks[first - 1]] if first else []
        # Reading on to the end from each row of a solid block would take the square of its size.
        is_within = first and cuts[first - 1] and " " not in lane[first - 1].text + lane[first].text
        for last in count(first + 1):
            is_uneven = last - first > 1 and abs(lane[last].width - lane[last - 1].width) > 1
            ends = not cuts[last] or " " in lane[last].text or is_uneven or (is_within and last - first == FEW_ROWS)
            if ends or last - first < FEW_ROWS:
                yield [*before, *lane[first : last + 1]]
            if ends:
                break


def _may_be_cut(upper: _Piece, lower: _Piece) -> bool:
    """A row that ends inside a word is full, and so no shorter than the next."""
    full = upper.width >= lower.width - 1 or upper.width >= upper.room - EDGE
    return bool(upper.text and lower.text) and full and upper.width >= min(upper.room // 2, NARROWEST_WRAP)


def _may_be_wrapped(upper: _Piece, lower: _Piece) -> bool:
    needed = upper.width + 1 + cell_len(lower.text.partition(" ")[0])
    return bool(upper.text and lower.text) and needed >= max(lower.width, min(upper.room // 2, NARROWEST_WRAP))
