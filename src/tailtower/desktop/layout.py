"""A glance as pieces with places. Text goes straight to a painter, which knows no markup."""

from functools import cache, lru_cache
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from tailtower.desktop import theme
from tailtower.desktop.glance import Action, Agent, Glance, Look
from tailtower.desktop.place import Box
from tailtower.desktop.theme import FAINT, MUTED, TEXT, TONES
from tailtower.model.language import t

WIDTH, GUTTER, INDENT, GAP = 360, 14, 38, 7
RIGHT = WIDTH - GUTTER
DOT = Box(9, 10, 24, 24)


class Style(NamedTuple):
    size: int
    bold: bool = False
    mono: bool = False


HEADLINE, TARGET = Style(14, bold=True), Style(13, mono=True)
SMALL, CODE = Style(12), Style(11, mono=True)


class Text(NamedTuple):
    box: Box
    text: str
    style: Style
    colour: str

    def draw(self, painter: QPainter) -> None:
        x, y, _, height = self.box
        painter.save()
        painter.setClipRect(QRect(*self.box), Qt.ClipOperation.IntersectClip)
        painter.setFont(theme.font(*self.style))
        painter.setPen(QColor(self.colour))
        # One baseline for every font in a row.
        painter.drawText(x, y + height // 2 + 4 + (self.style.size > 12), self.text)
        painter.restore()


class Shape(NamedTuple):
    box: Box
    look: Look

    def draw(self, painter: QPainter) -> None:
        theme.draw_shape(painter, self.look, QRectF(*self.box).center(), 4.2, TONES[self.look])


class Bar(NamedTuple):
    box: Box
    colour: str

    def draw(self, painter: QPainter) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self.colour))
        radius = self.box.height // 2 * 1.5
        painter.drawRoundedRect(QRectF(*self.box), radius, radius)


class Layout:
    """`links` gives each other agent's line, and for the line of those left out, no session."""

    def __init__(self, glance: Glance) -> None:
        self.pieces: list[Text | Shape | Bar] = []
        self.links: dict[Box, str | None] = {}
        self.height = DOT.y
        self._left = self._right = self._top = 0
        self._lead(glance.lead)
        if glance.lead.actions:
            self.height += 6
            column = max(_width(action.verb, SMALL) for action in glance.lead.actions)
            for action in glance.lead.actions:
                self._action(action, min(column, 48))
        if glance.others:
            self.pieces.append(Bar(Box(1, self.height + 8, WIDTH - 2, 1), theme.LINE))
            self.height += 14
            for agent in glance.others:
                self._other(agent)
            if glance.more:
                self._link(None)
                self._put(t(f"and {glance.more} more", f"还有 {glance.more} 个"), SMALL, FAINT)
            self.height -= 4
        if glance.missing:
            self.height += 4
            self._row(20, "lost")
            self._put(glance.missing, SMALL, TONES["lost"])
        self.height += 10

    def _lead(self, agent: Agent) -> None:
        tone = TONES[agent.look]
        self._row(DOT.height)
        self._put_right(agent.clock, TARGET, MUTED)
        self._put(agent.doing, HEADLINE, tone)
        self._put(agent.detail, TARGET, TEXT, is_path=agent.is_path)
        if agent.title or agent.where:
            self._row(20)
            self._put(agent.title, SMALL, TEXT, spare=min(_width(agent.where, SMALL) + GAP, 130))
            self._put(agent.where, SMALL, FAINT)
        if agent.state or agent.step:
            self._row(20)
            self._put(agent.state, SMALL, tone)
            self._put(agent.step, SMALL, MUTED)
        if agent.progress is not None:
            self.height += 4
            self._row(20)
            self._put_right(agent.todo, SMALL, MUTED)
            self._put(agent.current_todo, SMALL, MUTED)
            track = Box(INDENT, self.height + 2, RIGHT - INDENT, 3)
            done = track._replace(width=round(track.width * agent.progress))
            self.pieces += [Bar(track, theme.LINE), Bar(done, tone)]
            self.height += 8

    def _action(self, action: Action, column: int) -> None:
        self._row(20, action.look)
        self._put_right(action.time, CODE, FAINT)
        self._put_right(action.result, SMALL, TONES[action.look])
        self._put(action.verb, SMALL, FAINT)
        self._left = max(self._left, INDENT + column + GAP)
        self._put(action.target, CODE, MUTED, is_path=action.is_path)

    def _other(self, agent: Agent) -> None:
        self._link(agent.session, agent.look)
        self._put_right(agent.clock, CODE, FAINT)
        self._put_right(agent.brief, SMALL, TONES[agent.look])
        self._put(agent.title, SMALL, TEXT, spare=min(_width(agent.project, SMALL) + GAP, 84))
        self._put(agent.project, SMALL, FAINT)

    def _link(self, session: str | None, look: Look | None = None) -> None:
        self.links[Box(5, self.height, WIDTH - 10, 24)] = session
        self._row(24, look)

    def _row(self, height: int, look: Look | None = None) -> None:
        self._left, self._right, self._top = INDENT, RIGHT, self.height
        self.height += height
        if look:
            self.pieces.append(Shape(Box(DOT.x, self._top, DOT.width, height), look))

    def _put(self, text: str, style: Style, colour: str, is_path: bool = False, spare: int = 0) -> None:
        if text := _fitted(text, style, self._right - self._left - spare, is_path):
            self._left += self._text(self._left, text, style, colour) + GAP

    def _put_right(self, text: str, style: Style, colour: str) -> None:
        if text:
            self._right -= self._text(self._right - _width(text, style), text, style, colour) + GAP + 2

    def _text(self, x: int, text: str, style: Style, colour: str) -> int:
        width = _width(text, style)
        self.pieces.append(Text(Box(x, self._top, width + 1, self.height - self._top), text, style, colour))
        return width


@cache
def _metrics(style: Style) -> QFontMetrics:
    return QFontMetrics(theme.font(*style))


@lru_cache(256)
def _width(text: str, style: Style) -> int:
    return _metrics(style).horizontalAdvance(text)


@lru_cache(256)
def _fitted(text: str, style: Style, room: int, is_path: bool) -> str:
    """A path keeps its end."""
    return _metrics(style).elidedText(
        text, Qt.TextElideMode.ElideLeft if is_path else Qt.TextElideMode.ElideRight, room
    )
