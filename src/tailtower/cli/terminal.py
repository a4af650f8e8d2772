"""JSON for a terminal or a pipe."""

import sys
import time
from collections.abc import AsyncIterable, Sequence
from typing import TYPE_CHECKING

import msgspec

from tailtower.model.audit import Actor
from tailtower.model.errors import BadRequestError
from tailtower.model.fleet import Member
from tailtower.model.plain import CONTROL

if TYPE_CHECKING:
    from tailtower.config.schema import Config


def print_json(value: object, indent: int = 2) -> None:
    _write(_as_json(value, indent) + b"\n")


async def print_json_array(parts: AsyncIterable[Sequence[object]]) -> None:
    """One array of all their items, with only one part in memory at a time."""
    mark = b"["
    async for part in parts:
        if part:
            _write(mark + _as_json(part, 2)[1:-2])
            mark = b","
    _write(b"[]\n" if mark == b"[" else b"\n]\n")


def _as_json(value: object, indent: int) -> bytes:
    """Always UTF-8. JSON lets some control characters stand as they are; a terminal would obey them."""
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    return CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode()


def _write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def tell_missing(missing: Sequence[Member]) -> None:
    """On stderr, so that the answer keeps its shape."""
    if missing:
        from tailtower.model.missing import missing_line

        print(f"tailtower: {missing_line(missing, time.time())}", file=sys.stderr)


def check_host(host: str | None, config: "Config") -> None:
    if host is not None and not config.fleet.url:
        raise BadRequestError("--host names a member of a fleet, and the config has no [fleet]")


def own_account() -> Actor:
    """Who acts by a command, for the audit log."""
    from getpass import getuser

    return Actor("cli", getuser())
