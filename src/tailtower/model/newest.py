"""A dict that cannot grow without end."""

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def keep_newest(kept: dict[K, V], key: K, value: V, most: int) -> None:
    """Adds one. Beyond `most`, the oldest goes."""
    kept[key] = value
    if len(kept) > most:
        del kept[next(iter(kept))]
