"""JSON from other programs, whose text is not always whole."""

import re
from typing import TypeVar

import msgspec
from msgspec import Raw

T = TypeVar("T")

# Matching pairs and escaped backslashes too keeps the search from starting inside one.
_SURROGATE = re.compile(r"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w")


def parse(decoder: msgspec.json.Decoder[T], data: bytes | Raw | str) -> T:
    """Text that was cut inside a character still parses, with U+FFFD in its place. So does a line after a BOM."""
    try:
        return decoder.decode(data)
    except msgspec.ValidationError:
        raise
    except (msgspec.DecodeError, UnicodeDecodeError):
        text = data if isinstance(data, str) else str(data, "utf-8-sig", "replace")
        return decoder.decode(_SURROGATE.sub(lambda match: match[1] or "\ufffd", text))
