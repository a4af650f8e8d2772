"""JSON as agents really write it."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

T = TypeVar("T")

Count = Annotated[int, Meta(ge=0, le=10**12)]
Milliseconds = Annotated[float, Meta(ge=0, le=10**14)]
ABSENT = Raw(b"null")

# Matching pairs and escaped backslashes too keeps the search from starting inside one.
_SURROGATE = re.compile(r"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w")
_ARGUMENTS = msgspec.json.Decoder(dict[str, Any])


class Camel(Struct, rename="camel", gc=False):
    """A record whose keys are in camel case."""


def parse(decoder: msgspec.json.Decoder[T], data: bytes | Raw | str) -> T:
    """Text that was cut inside a character still parses, with U+FFFD in its place. So does a line after a BOM."""
    try:
        return decoder.decode(data)
    except msgspec.ValidationError:
        raise
    except (msgspec.DecodeError, UnicodeDecodeError):
        text = data if isinstance(data, str) else str(data, "utf-8-sig", "replace")
        return decoder.decode(_SURROGATE.sub(lambda match: match[1] or "\ufffd", text))


def parse_or(decoder: msgspec.json.Decoder[T], data: Raw | str | bytes, default: T) -> T:
    """For a part of a record that the rest can do without."""
    try:
        return parse(decoder, data)
    except (msgspec.DecodeError, RecursionError):
        return default


def parse_arguments(text: str) -> dict[str, Any]:
    """A model can write arguments that are not JSON, and the call still happened."""
    return parse_or(_ARGUMENTS, text or "{}", {"arguments": text})


def text_at(values: dict[str, Any], *keys: str) -> str:
    """The first of these arguments that is text. The model wrote them, so any can have any type."""
    for key in keys:
        if isinstance(value := values.get(key), str) and value:
            return value
    return ""


def objects_at(values: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = values.get(key)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def unix_time(stamp: str, default: float) -> float:
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        return default
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
