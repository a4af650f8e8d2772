"""Marks on fields that tell the privacy door, and the fleet, how to treat them.

An unmarked string is masked. `Literal` fields hold tailtower's own words and pass as they are.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

PrivacyLevel = Literal["stream", "secrets", "off"]
HideAfter = Literal["1d", "3d", "7d", "never"]


@dataclass(frozen=True)
class Verbatim:
    """A protocol value, such as an id: never masked."""


@dataclass(frozen=True)
class Clip:
    """Cut to `length` characters, after masking, unless the whole text was asked for."""

    length: int
    keep: Literal["head", "ends", "tail"] = "head"


@dataclass(frozen=True)
class NotOnStream:
    """Replaced by the field's default at the `stream` level."""


@dataclass(frozen=True)
class Internal:
    """Replaced by the field's default at every level."""


@dataclass(frozen=True)
class OfHost:
    """It means something on its own machine only, so on another it gets `@host`."""


@dataclass(frozen=True)
class ByClock:
    """Unix seconds by its own machine's clock, so on another it is moved to that one's."""


Id = Annotated[str, Verbatim()]
HostedId = Annotated[str, Verbatim(), OfHost()]
Moment = Annotated[float, ByClock()]
Label = Annotated[str, Clip(160)]
Prose = Annotated[str, Clip(8000)]
Output = Annotated[str, Clip(2000, "ends")]
