"""Terminal colours for made-up command output."""

from collections.abc import Callable


def _style(code: int) -> Callable[[object], str]:
    return lambda text: f"\x1b[{code}m{text}\x1b[0m"


bold, dim, red, green, yellow, cyan = map(_style, (1, 2, 31, 32, 33, 36))
