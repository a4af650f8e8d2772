"""What the commands print alike: JSON on stdout, and progress and warnings on stderr."""

import sys
import time
from collections.abc import AsyncIterable, Sequence
from typing import TYPE_CHECKING, Self

import msgspec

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


class ProgressLine:
    """On a terminal only. Each text covers the last, and the line is wiped at the end."""

    def __init__(self) -> None:
        self._width = 0

    def show(self, text: str) -> None:
        if sys.stderr.isatty():
            self._width = max(self._width, len(text))
            print(text.ljust(self._width), end="\r", file=sys.stderr, flush=True)

    def show_logs(self, done: int, total: int) -> None:
        self.show(f"Reading logs: {done} of {total}" if done < total else "")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            self.show("")


def tell_missing(missing: Sequence[Member]) -> None:
    """On stderr, so that the answer keeps its shape."""
    if missing:
        from tailtower.model.missing import missing_line

        print(f"tailtower: {missing_line(missing, time.time())}", file=sys.stderr)


def check_host(host: str | None, config: "Config") -> None:
    if host is not None and not config.fleet.url:
        raise BadRequestError("--host names a member of a fleet, and the config has no [fleet]")
