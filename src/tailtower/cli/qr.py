"""A QR code in a terminal."""

import sys
from itertools import zip_longest

from rich.console import Console

# By which of a cell's two modules are inked. A cell is about twice as high as it is wide.
BLOCKS = {(False, False): " ", (True, False): "▀", (False, True): "▄", (True, True): "█"}
# From the colour cube, which themes leave alone: the same on a dark and on a light terminal.
BLACK_ON_WHITE = "color(16) on color(231)"


def print_qr(rows: list[str]) -> None:
    """Without colours the ink is the light modules, as is right for light text on a dark ground."""
    console = Console(highlight=False)
    if not console.encoding.startswith("utf") or (console.is_terminal and console.width < len(rows)):
        print(f"The QR code needs a UTF-8 terminal of {len(rows)} columns.", file=sys.stderr)
        return
    ink = "1" if console.color_system and not console.no_color else "0"
    for upper, lower in zip_longest(rows[::2], rows[1::2], fillvalue="0" * len(rows)):
        line = "".join(BLOCKS[top == ink, bottom == ink] for top, bottom in zip(upper, lower, strict=True))
        console.out(line, style=BLACK_ON_WHITE)
