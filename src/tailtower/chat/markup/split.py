"""Writes a message as parts that each fit a platform, and are each whole markup."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator

from tailtower.chat.markup.dialect import Dialect, Plain
from tailtower.chat.markup.quoting import literal_rows, markdown_rows
from tailtower.chat.markup.rows import Fence, Row, Run, code_rows, without_outer_gaps
from tailtower.model.chat import Block, Code, Line, Message, Span, Strong
from tailtower.model.language import t
from tailtower.model.plain import exact, plain

_PLAIN = Plain()
_BREAKS = re.compile(r"[\n\u2028\u2029]")
_HALF_A_PAIR = re.compile(r"[\ud800-\udfff]")
_NOT_FOR_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
WORD_LENGTH = 40
Fits = Callable[[list[Row]], bool]


class Written(str):
    """A part in a platform's markup, which also knows itself without."""

    plain: str


def as_plain(text: str) -> str:
    """A part that `split` wrote, as plain text within the same limit."""
    return text.plain if isinstance(text, Written) else text


def split(message: Message, dialect: Dialect) -> list[str]:
    """Several parts are numbered at their start, so that the last ends as the message does."""

    def fits(rows: list[Row]) -> bool:
        return dialect.fits(dialect.write(rows)) and dialect.size(_PLAIN.write(rows)) <= dialect.limit

    rows = without_outer_gaps(row for number, block in enumerate(message.blocks) for row in _rows(block, number))
    if sum(len(row.text) + 1 for row in rows) <= dialect.limit and fits(rows):
        return [_written(rows, dialect)] if rows else []
    parts = list(_pack(deque(rows), lambda some: fits([_heading(9999, 9999, True), *some]), dialect.limit))
    return [
        _written([_heading(number, len(parts), goes_on), *some] if len(parts) > 1 else some, dialect)
        for number, (some, goes_on) in enumerate(parts, 1)
    ]


def _written(rows: list[Row], dialect: Dialect) -> Written:
    written = Written(dialect.write(rows))
    written.plain = _PLAIN.write(rows)
    return written


def _heading(number: int, count: int, goes_on: bool) -> Row:
    """In a command it matters whether a line ended where the last part did."""
    return Row((Run(f"({number}/{count})" + t(" the same line goes on", " 接上一行，未换行") * goes_on),))


def _rows(block: Block, number: int) -> list[Row]:
    if isinstance(block, Line):
        return [Row(tuple(map(_run, block.spans)))]
    if isinstance(block, Code):
        return code_rows(_NOT_FOR_CODE.sub(lambda found: exact(found[0]), block.text), Fence(number, block.language))
    text, label = _BREAKS.sub("\n", _clean(block.markdown)), _run(Strong(block.label))
    if block.voice == "person":  # People type commands, where a star is a star.
        first, *rest = literal_rows(text) or [Row()]
        return [row._replace(quoted=True) for row in (Row((label, Run(t(": ", "：")), *first.runs)), *rest)]
    return [Row((label,), label=True), *(row._replace(quoted=True) for row in markdown_rows(text))]


def _run(span: Span) -> Run:
    text = _BREAKS.sub(" ", _clean(span if isinstance(span, str) else span.text))
    return Run(text, "plain" if isinstance(span, str) else "strong" if isinstance(span, Strong) else "mono")


def _clean(text: str) -> str:
    return _HALF_A_PAIR.sub("\ufffd", plain(text))


def _pack(waiting: deque[Row], fits: Fits, limit: int) -> Iterator[tuple[list[Row], bool]]:
    """Each part, and whether it starts within a line of code. Only a row too long for a part of its own is cut."""
    goes_on = False
    while waiting:
        part, cut = _whole_rows(waiting, fits, limit), None
        if waiting and (len(waiting[0].text) > limit or not fits([waiting[0]])):
            cut = _cut(waiting, part, fits, limit)
        if not cut and waiting and len(part) > 1 and part[-1].label:
            waiting.appendleft(part.pop())
        if shown := without_outer_gaps([*part, cut] if cut else part):
            yield shown, goes_on
        goes_on = bool(cut and cut.fence)


def _whole_rows(waiting: deque[Row], fits: Fits, limit: int) -> list[Row]:
    rows: list[Row] = []
    while waiting and (limit := limit - len(waiting[0].text) - 1) >= 0:
        rows.append(waiting.popleft())
    count = _most(len(rows), lambda count: fits(without_outer_gaps(rows[:count])))
    waiting.extendleft(reversed(rows[count:]))
    return rows[:count]


def _cut(waiting: deque[Row], part: list[Row], fits: Fits, limit: int) -> Row | None:
    """Takes as much of the next row as fits after `part`, and of prose whole words."""
    row = waiting[0]

    def fits_up_to(end: int) -> bool:
        return fits(without_outer_gaps([*part, row.cut(end)[0]]))

    end = _most(min(len(row.text) - 1, limit), fits_up_to)
    if part and end < WORD_LENGTH:
        return None
    space = row.text.rfind(" ", max(0, end - WORD_LENGTH), end)
    end = space + 1 if space > 0 and not row.fence and fits_up_to(space + 1) else max(end, 1)
    head, waiting[0] = row.cut(end)
    return head


def _most(count: int, holds: Callable[[int], bool]) -> int:
    """Zero, or a number that was tried: markup does not always grow with its text."""
    known = 0
    while (more := known * 4 + 64) < count and holds(more):  # From below, as a try costs as much as it is long.
        known = more
    return known + bisect_left(range(known + 1, min(more, count) + 1), True, key=lambda tried: not holds(tried))
