"""Where the card stands."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from tailtower.config.folders import data_dir, write_private

MARGIN = 16


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def overlap(self, other: "Box") -> int:
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(0, across) * max(0, down)

    def inside(self, screen: "Box") -> "Box":
        x = max(screen.x, min(self.x, screen.x + screen.width - self.width))
        y = max(screen.y, min(self.y, screen.y + screen.height - self.height))
        return self._replace(x=x, y=y)


class Place(msgspec.Struct, frozen=True):
    """`edge` stays put when the card's height changes. It is the bottom edge if the card `grows_up`, else the top."""

    x: int
    edge: int
    grows_up: bool


def place_of(dropped: Box, screens: Sequence[Box]) -> Place:
    screen = max(screens, key=dropped.overlap)
    box = dropped.inside(screen)
    grows_up = 2 * box.y + box.height > 2 * screen.y + screen.height
    return Place(box.x, box.y + box.height * grows_up, grows_up)


def box_at(place: Place | None, width: int, height: int, screens: Sequence[Box]) -> Box:
    """Whole on one screen. With no place, or one that is on no screen, in the first one's bottom right corner."""
    if place:
        box = Box(place.x, place.edge - height * place.grows_up, width, height)
        if box.overlap(screen := max(screens, key=box.overlap)):
            return box.inside(screen)
    x, y, across, down = screens[0]
    return Box(x + across - width - MARGIN, y + down - height - MARGIN, width, height).inside(screens[0])


def remembered() -> Place | None:
    with contextlib.suppress(OSError, ValueError):
        return msgspec.json.decode(_path().read_bytes(), type=Place | None)
    return None


def remember(place: Place | None) -> None:
    with contextlib.suppress(OSError):  # On a full disk, the card still moves.
        write_private(_path(), msgspec.json.encode(place), durable=False)


def _path() -> Path:
    return data_dir() / "hud.json"
