"""The tray icon, which counts the agents that need you or else those at work."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QSystemTrayIcon

from tailtower.desktop import theme
from tailtower.desktop.glance import Glance, Look

SIZE = 64


class Tray(QSystemTrayIcon):
    def __init__(self) -> None:
        super().__init__()
        self._drawn: tuple[Look, int] | None = None

    def present(self, glance: Glance) -> None:
        look: Look = "needs_you" if glance.waiting else "working" if glance.working else glance.lead.look
        if (wanted := (look, glance.waiting or glance.working)) != self._drawn:
            self._drawn = wanted
            self.setIcon(_icon(*wanted))
        if self.toolTip() != glance.summary:
            self.setToolTip(glance.summary)


def _icon(look: Look, count: int) -> QIcon:
    """A wait is a filled square, and all else a dark disc."""
    picture, tone, waits = QPixmap(SIZE, SIZE), theme.TONES[look], look == "needs_you"
    picture.fill(Qt.GlobalColor.transparent)
    whole, radius = QRectF(0, 0, SIZE, SIZE), 14 if waits else SIZE / 2
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(tone))
        painter.drawRoundedRect(whole, radius, radius)
        if not waits:
            painter.setBrush(QColor(theme.PANEL))
            painter.drawEllipse(whole.adjusted(4, 4, -4, -4))
        if count:
            painter.setPen(QColor(theme.ON_FILL if waits else tone))
            painter.setFont(theme.font(44 if count < 10 else 34, bold=True))
            painter.drawText(whole, Qt.AlignmentFlag.AlignCenter, str(min(count, 99)))
        else:
            theme.draw_shape(painter, look, QPointF(SIZE, SIZE) / 2, 15, tone)
    return QIcon(picture)
