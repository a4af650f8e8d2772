"""Draws a terminal's screen as a PNG, with the system's fonts.

The renderer holds the interpreter's lock, so this runs as a program: a screen in, as JSON, and the picture out.
"""

import re
import sys
from collections.abc import Iterator
from html import escape

import msgspec
import resvg_py
from rich.cells import cell_len, split_graphemes
from rich.color import Color
from rich.style import Style
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from tailtower.model.steering import Screen

SIZE, WIDTH, HEIGHT, BASELINE, MARGIN = 20, 12, 24, 19, 16
FONTS = "DejaVu Sans Mono, Menlo, Cascadia Mono, Consolas, Liberation Mono, Noto Sans Mono, Courier New, monospace"
# Left to itself, the renderer may take a bold or a Japanese face for Chinese.
WIDE_FONTS = f"Noto Sans CJK SC, PingFang SC, Microsoft YaHei, WenQuanYi Micro Hei, {FONTS}"
_PALETTE = (
    "3b4048 e06c75 98c379 e5c07b 61afef c678dd 56b6c2 c8ccd4 7f848e ff8790 b5e890 ffd88f 82c5ff e09cf5 72d6e3 ffffff"
)
_RED_GREEN_BLUE = [(red, green, blue) for red, green, blue in map(bytes.fromhex, _PALETTE.split())]
THEME = TerminalTheme((22, 24, 29), (220, 223, 228), _RED_GREEN_BLUE[:8], _RED_GREEN_BLUE[8:])
_STRETCH = re.compile(r"(?P<ascii>[!-~]+(?: [!-~]+)*(?![\u0300-\u036f\ufe0f]))|(?P<rule>─+)|(?P<mask>▓+)|[^ ][^ -~─▓]*")
_CJK = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]")
_NOT_IN_XML = re.compile(r"[\x00-\x09\x0b-\x1a\x1c-\x1f\ud800-\udfff\ufffe\uffff]")
# Signs that agents like, and few fonts have.
_RARE = str.maketrans("⏺⏸⏵", "●‖▸")
_IN_NO_FONT = "\U0010fffd"


def draw(screen: Screen) -> bytes | None:
    """None if the system has no font for its letters."""
    samples = ["M", *_CJK.findall(screen.text)[:1]]
    missing = _render(2, 1, _glyph(_IN_NO_FONT, 0, 0, 'fill="white"', 2))
    if any(_render(2, 1, _glyph(sample, 0, 0, 'fill="white"', 2)) == missing for sample in samples):
        return None
    rows = Text.from_ansi(_NOT_IN_XML.sub(" ", screen.text).translate(_RARE)).split()
    while len(rows) > 1 and not rows[-1].plain.strip():
        rows.pop()
    shapes = sorted((shape for y, row in enumerate(rows) for shape in _row(row, y)), key=_is_text)
    return _render(screen.columns, max(len(rows), screen.columns // 30), "".join(shapes))  # Platforms refuse a sliver.


def _is_text(shape: str) -> bool:
    """Text is drawn last, so that no bar covers it."""
    return shape.startswith("<text")


def _render(columns: int, rows: int, shapes: str) -> bytes:
    size = f'width="{columns * WIDTH + 2 * MARGIN}" height="{rows * HEIGHT + 2 * MARGIN}"'
    group = f'transform="translate({MARGIN} {MARGIN})" font-family="{FONTS}" font-size="{SIZE}"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><g {group}>{shapes}</g></svg>'
    return bytes(resvg_py.svg_to_bytes(svg, background=THEME.background_color.hex))


def _row(row: Text, y: int) -> Iterator[str]:
    x = 0
    for run in row.divide(sorted({edge for span in row.spans for edge in span[:2] if 0 < edge < len(row)})):
        style = Style.chain(Style(), *(span.style for span in run.spans if isinstance(span.style, Style)))
        ink, paper = _hex(style.color, True), _hex(style.bgcolor, False)
        ink, paper = (paper, ink) if style.reverse else (ink, paper)
        paint = f'fill="{ink}"' + ' fill-opacity=".6"' * bool(style.dim)
        if paper != THEME.background_color.hex:
            yield _bar(x, y, run.cell_len, 0, HEIGHT, f'fill="{paper}"')
        for is_lined, top in ((style.underline, BASELINE + 2), (style.strike, HEIGHT // 2)):
            if is_lined:
                yield _bar(x, y, run.cell_len, top, 1, paint)
        if not style.conceal:
            yield from _letters(run.plain, x, y, paint, style)
        x += run.cell_len


def _letters(text: str, left: int, y: int, paint: str, style: Style) -> Iterator[str]:
    """A stretch of ASCII is one shape, which is quick. Anything else may come from a font of another width."""
    face = paint + ' font-weight="bold"' * bool(style.bold) + ' font-style="italic"' * bool(style.italic)
    for stretch in _STRETCH.finditer(text):
        x, letters = left + cell_len(text[: stretch.start()]), stretch[0]
        if stretch["ascii"]:
            place = f'x="{x * WIDTH}" y="{y * HEIGHT + BASELINE}" textLength="{len(letters) * WIDTH}"'
            yield f"<text {place} {face}>{escape(letters)}</text>"
        elif stretch["rule"]:
            yield _bar(x, y, len(letters), HEIGHT // 2 - 1, 2, paint)
        elif stretch["mask"]:
            yield _bar(x, y, len(letters), 3, HEIGHT - 6, 'fill="#5c6370"')
        else:
            for start, end, cells in split_graphemes(letters)[0]:
                yield _glyph(letters[start:end], x, y, face, cells)
                x += cells


def _glyph(letter: str, x: int, y: int, face: str, cells: int) -> str:
    place = f'x="{(x + cells / 2) * WIDTH}" y="{y * HEIGHT + BASELINE}" text-anchor="middle"'
    font = f'font-family="{WIDE_FONTS}" font-size="{SIZE + 2}"' * (cells > 1)
    return f"<text {place} {face} {font}>{escape(letter)}</text>"


def _bar(x: int, y: int, cells: int, top: int, height: int, paint: str) -> str:
    return f'<rect x="{x * WIDTH}" y="{y * HEIGHT + top}" width="{cells * WIDTH}" height="{height}" {paint}/>'


def _hex(colour: Color | None, is_ink: bool) -> str:
    return (colour or Color.default()).get_truecolor(THEME, is_ink).hex


if __name__ == "__main__":
    sys.stdout.buffer.write(draw(msgspec.json.decode(sys.stdin.buffer.read(), type=Screen)) or b"")
