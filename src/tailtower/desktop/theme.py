"""The page's default colours and fonts, and a shape for each look, so that none rests on colour alone."""

from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPainter, QPen

from tailtower.desktop.glance import Look

PANEL, RAISED, LINE, ON_FILL = "#0d1410", "#1a271f", "#2c4034", "#06100a"
STALE = "#1f2221"
TEXT, MUTED, FAINT = "#dbe8df", "#a0b4a7", "#869c8e"
GOOD, WARN, DANGER, INFO = "#4be38b", "#ffc457", "#ff8078", "#7cc7ff"
TONES: dict[Look, str] = {
    "needs_you": WARN,
    "failed": DANGER,
    "just_finished": GOOD,
    "working": INFO,
    "background": MUTED,
    "ready": MUTED,
    "stopped": MUTED,
    "idle": FAINT,
    "lost": FAINT,
}
_CHECK = [[(-0.8, 0.05), (-0.25, 0.6), (0.8, -0.55)]]
_STROKES: dict[Look, list[list[tuple[float, float]]]] = {
    "needs_you": [[(0, -0.85), (0, 0.15)], [(0, 0.84), (0, 0.85)]],
    "failed": [[(-0.65, -0.65), (0.65, 0.65)], [(-0.65, 0.65), (0.65, -0.65)]],
    "just_finished": _CHECK,
    "ready": _CHECK,
    "lost": [[(-0.9, 0.9), (0.9, -0.9)]],
}
_CHINESE = ["PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC"]


@cache
def font(size: int, bold: bool = False, mono: bool = False) -> QFont:
    kind = QFontDatabase.SystemFont
    system = QFontDatabase.systemFont(kind.FixedFont if mono else kind.GeneralFont).family()
    made = QFont(["JetBrains Mono" if mono else "Inter", system, *_CHINESE])
    made.setPixelSize(size)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    # Coloured fringes need an opaque background.
    made.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return made


def faded(colour: str, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made


def draw_shape(painter: QPainter, look: Look, centre: QPointF, radius: float, colour: str) -> None:
    pen = QPen(QColor(colour), radius * 0.42, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    painter.setPen(pen)
    for stroke in _STROKES.get(look, ()):
        painter.drawPolyline([centre + QPointF(x, y) * radius for x, y in stroke])
    circle = QRectF(centre - QPointF(radius, radius) * 0.85, centre + QPointF(radius, radius) * 0.85)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if look in ("idle", "lost", "background"):
        pen.setWidthF(radius * 0.3)
        painter.setPen(pen)
        painter.drawEllipse(circle)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    if look == "working":
        painter.drawEllipse(circle)
    elif look == "background":
        painter.drawPie(circle, 90 * 16, 180 * 16)
    elif look == "stopped":
        painter.drawRoundedRect(circle.adjusted(0.5, 0.5, -0.5, -0.5), 1, 1)


def draw_dot(painter: QPainter, look: Look, centre: QPointF, breath: float) -> None:
    """The lead's. `breath` runs from 0 to 1 and swells the halo."""
    tone = TONES[look]
    filled = look in ("needs_you", "failed", "just_finished")
    painter.setPen(Qt.PenStyle.NoPen)
    if filled or look == "working":
        halo = (9 if filled else 7.5) + 2.5 * breath
        painter.setBrush(faded(tone, 0.14 + 0.14 * breath))
        painter.drawEllipse(centre, halo, halo)
    if filled:
        painter.setBrush(QColor(tone))
        painter.drawEllipse(centre, 7.5, 7.5)
    draw_shape(painter, look, centre, 4.2 if filled else 5.6, ON_FILL if filled else tone)
