"""Printing text from logs so that it stays text."""

import re
import sys

import msgspec

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Without colour codes, and with any other control character shown as a mark."""
    return _CONTROL.sub("\ufffd", _ESCAPE_SEQUENCE.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


def plain_line(text: str) -> str:
    return " ".join(plain(text).split())


def print_json(value: object, indent: int = 2) -> None:
    """Always UTF-8. JSON lets some control characters stand as they are; a terminal would obey them."""
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    sys.stdout.buffer.write(_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() + b"\n")
    sys.stdout.buffer.flush()
