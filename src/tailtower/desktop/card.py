"""The window. It repaints only the pieces that have changed."""

import math
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QRegion
from PySide6.QtWidgets import QApplication, QWidget

from tailtower.desktop import theme, x11
from tailtower.desktop.glance import Agent, Glance
from tailtower.desktop.layout import DOT, WIDTH, Layout
from tailtower.desktop.place import Box, Place, box_at, place_of, remember, remembered

RADIUS = 12
OPACITY = 0.96
FRAME_MS, FRAMES = 150, 14


class _Press(NamedTuple):
    pointer: QPoint
    corner: QPoint
    session: str | None


class Card(QWidget):
    """`clicked` gives a session's id, or None for the board."""

    clicked = Signal(object)
    closed = Signal()

    def __init__(self) -> None:
        kind, attribute = Qt.WindowType, Qt.WidgetAttribute
        flags = kind.Tool | kind.FramelessWindowHint | kind.WindowStaysOnTopHint | kind.WindowDoesNotAcceptFocus
        super().__init__(None, flags)
        self.setAttribute(attribute.WA_TranslucentBackground)
        self.setAttribute(attribute.WA_ShowWithoutActivating)
        self.setAttribute(attribute.WA_MacAlwaysShowToolWindow)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._glance = Glance(Agent(look="idle", doing=""))
        self._layout = Layout(self._glance)
        self._place = remembered()
        self._hovered: Box | None = None
        self._pressed: _Press | None = None
        self._dragging = False
        self._frame = 0
        self._pulse = QTimer(self, interval=FRAME_MS)
        self._pulse.timeout.connect(self._breathe)
        self._fit()

    def present(self, glance: Glance, pulse: bool) -> None:
        if pulse and glance.lead.pulsing and self.isVisible():
            if not self._pulse.isActive():
                self._pulse.start()
        else:
            self._pulse.stop()
        if glance == self._glance:
            return
        before, old = self._glance, self._layout
        self._glance, self._layout = glance, Layout(glance)
        self.setWindowTitle(glance.summary)
        if old.height != self._layout.height:
            self._hovered = None
            self._fit()
        if old.height != self._layout.height or before.lead.look != glance.lead.look:
            self.update()
        for piece in set(old.pieces) ^ set(self._layout.pieces):
            self.update(*piece.box)

    def appear(self) -> None:
        self.show()
        self.take_place()
        if QGuiApplication.platformName() == "xcb":
            native: Any = QGuiApplication.instance()
            x11.pin(native.nativeInterface().display(), self.winId())

    def go_to(self, place: Place | None) -> None:
        self._place = place
        self.take_place()
        remember(place)

    def take_place(self) -> None:
        if not self._dragging and (screens := _screens()):
            self.setGeometry(*box_at(self._place, WIDTH, self._layout.height, screens))

    def paintEvent(self, event: QPaintEvent) -> None:
        look, dirty = self._glance.lead.look, _box(event.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            fill = theme.faded(theme.STALE if look == "lost" else theme.PANEL, OPACITY)
            if dirty == DOT:
                painter.fillRect(event.rect(), fill)
            else:
                painter.setPen(theme.faded(theme.WARN, 0.7) if look == "needs_you" else theme.faded(theme.LINE, 1))
                painter.setBrush(fill)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)
                if self._hovered:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(theme.faded(theme.RAISED, 1))
                    painter.drawRoundedRect(QRect(*self._hovered), 7, 7)
                region = event.region()
                for piece in self._layout.pieces:
                    if piece.box.overlap(dirty) and region.intersects(QRect(*piece.box)):
                        piece.draw(painter)
            breath = (1 - math.cos(math.tau * self._frame / FRAMES)) / 2
            theme.draw_dot(painter, look, QRectF(*DOT).center(), breath)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            # Decided now, since the lines can change before the button is let go.
            link = self._link_at(event)
            session = self._layout.links[link] if link else self._glance.lead.session
            self._pressed = _Press(event.globalPosition().toPoint(), self.pos(), session)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Its first click has opened the session."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._pressed:
            self._hover(self._link_at(event))
            return
        moved = event.globalPosition().toPoint() - self._pressed.pointer
        if not self._dragging and moved.manhattanLength() < QApplication.startDragDistance():
            return
        if QGuiApplication.platformName() == "wayland":  # Only the compositor may move a window there.
            self._pressed = None
            self.windowHandle().startSystemMove()
        else:
            self._dragging = True
            self.move(self._pressed.corner + moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self._pressed:
            return
        press, dragged = self._pressed, self._dragging
        self._pressed, self._dragging = None, False
        if dragged:
            corner = press.corner + event.globalPosition().toPoint() - press.pointer
            self.go_to(place_of(Box(corner.x(), corner.y(), WIDTH, self._layout.height), _screens()))
        else:
            self.clicked.emit(press.session)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

    def _fit(self) -> None:
        self.setFixedSize(WIDTH, self._layout.height)
        self.take_place()
        # With no compositor the corners would be black.
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()), RADIUS - 3, RADIUS - 3)
        self.setMask(QRegion(outline.toFillPolygon().toPolygon()))

    def _breathe(self) -> None:
        self._frame += 1
        self.update(*DOT)

    def _link_at(self, event: QMouseEvent) -> Box | None:
        return next((box for box in self._layout.links if QRectF(*box).contains(event.position())), None)

    def _hover(self, link: Box | None) -> None:
        if link != self._hovered:
            self._hovered = link
            self.update()


def _screens() -> list[Box]:
    """The primary one first, each without its panels."""
    screens = sorted(QGuiApplication.screens(), key=lambda screen: screen != QGuiApplication.primaryScreen())
    return [_box(screen.availableGeometry()) for screen in screens]


def _box(rect: QRect) -> Box:
    return Box(rect.x(), rect.y(), rect.width(), rect.height())
