"""A journal's lines. What an agent sent is kept in the protocol's own spelling."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from tailtower.model.events import Fault, Tier

Decision = Literal["pending", "approved", "rejected", "cancelled"]


class Line(Struct, kw_only=True, tag_field="type", omit_defaults=True):
    time: float = 0.0


class Heading(Line, tag="heading"):
    """The first line. It is short, so that a log can be named by its head alone."""

    agent: str
    label: str


class Opened(Line, tag="opened"):
    """A process took the session up. `session` is the agent's own id for it."""

    session: str
    cwd: str
    pid: int | None = None


class Closed(Line, tag="closed"):
    pass


class Prompted(Line, tag="prompt"):
    text: str
    images: int = 0


class Updated(Line, tag="update"):
    update: dict[str, Any]


class Asked(Line, tag="permission"):
    call: dict[str, Any]
    decision: Decision


class Switched(Line, tag="settings"):
    model: str | None = None
    mode: str | None = None
    tier: Tier | None = None


class Ended(Line, tag="end"):
    stop_reason: str | None = None
    usage: dict[str, Any] | None = None
    fault: Fault | None = None


Record = Heading | Opened | Closed | Prompted | Updated | Asked | Switched | Ended
RECORD = msgspec.json.Decoder(Record)


def heading_of(head: bytes) -> Heading | None:
    try:
        return msgspec.json.decode(head.partition(b"\n")[0], type=Heading)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
