"""The pill in an agent's own page, worded and ready to draw."""

from typing import Literal

from msgspec import Struct

from tailtower.model.status import TodoCount

PillTone = Literal["working", "done", "failed", "waiting", "quiet", "offline"]


class PillLine(Struct, kw_only=True):
    """A clock runs from `since`, between `before` and `after`."""

    tone: PillTone
    mark: str
    headline: str
    before: list[str] = []
    since: float | None = None
    after: list[str] = []


class PillRow(Struct, kw_only=True):
    """An action or a subagent. `meaning` is its mark in words."""

    name: str
    meaning: str
    line: PillLine


class PillSection(Struct):
    title: str
    rows: list[PillRow] = []
    text: str = ""
    progress: TodoCount | None = None


class Pill(Struct):
    """`sections` show on hover. It goes away at the time `until`."""

    line: PillLine
    sections: list[PillSection] = []
    until: float | None = None


class Pills(Struct):
    """One pill in each language."""

    en: Pill
    zh: Pill


class PillNews(Struct):
    """The pills that have changed, by native id, with null for one that is gone. `offline` stands in for them all."""

    changed: dict[str, Pills | None]
    offline: Pills | None
