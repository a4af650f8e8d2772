"""JSON as agents really write it."""

from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from tailtower.model.json_text import parse as parse

T = TypeVar("T")

Count = Annotated[int, Meta(ge=0, le=10**12)]
Milliseconds = Annotated[float, Meta(ge=0, le=10**14)]
ABSENT = Raw(b"null")

_ARGUMENTS = msgspec.json.Decoder(dict[str, Any])


class Camel(Struct, rename="camel", gc=False):
    """A record whose keys are in camel case."""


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


def object_at(values: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := values.get(key), dict) else {}


def as_written(value: Any) -> str:
    """Nothing for a value that Python would spell in words of its own, such as None."""
    return str(value) if isinstance(value, str | int) else ""


def objects_at(values: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = values.get(key)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def unix_time(stamp: str, default: float) -> float:
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        return default
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
