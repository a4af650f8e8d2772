"""Adds and removes one member of a JSON text, and leaves every other character as it is. The text must be valid."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Place = Sequence[str | int]
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def with_member(text: str, place: Place, key: str | None, value: Any) -> str:
    """Appends to the object at `place`, or with no `key` to the array."""
    members, closing = _members(text, _find(text, place))
    newline = "\r\n" if "\r\n" in text else "\n"
    step = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    outer = newline + step * len(place)
    written = ("" if key is None else f"{json.dumps(key)}: ") + json.dumps(value, indent=step)
    written = f"\n{written}".replace("\n", outer + step)
    if members:
        return f"{text[: members[-1].end]},{written}{text[members[-1].end :]}"
    return f"{text[:closing]}{written}{outer}{text[closing:]}"


def without_member(text: str, place: Place) -> str:
    """It undoes `with_member` exactly."""
    members, closing = _members(text, _find(text, place[:-1]))
    index = _index(members, place[-1])
    if index:
        return text[: members[index - 1].end] + text[members[index].end :]
    if len(members) > 1:
        return text[: members[0].start] + text[members[1].start :]
    return text[: members[0].start].rstrip(" \t").removesuffix("\n").removesuffix("\r") + text[closing:]


def _find(text: str, place: Place) -> int:
    position = _skip(text, 0)
    for key in place:
        members, _ = _members(text, position)
        position = members[_index(members, key)].value
    return position


def _index(members: list[_Member], key: str | int) -> int:
    """Of two equal keys, the last counts."""
    return max(index for index, member in enumerate(members) if member.key == key)


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """With the position of the closing bracket."""
    members: list[_Member] = []
    start = _skip(text, opening + 1)
    while text[start] not in "]}":
        key, value = len(members), start
        if text[opening] == "{":
            key, end = _DECODER.raw_decode(text, start)
            value = _skip(text, _skip(text, end) + 1)
        end = _DECODER.raw_decode(text, value)[1]
        members.append(_Member(key, start, value, end))
        start = _skip(text, end)
        start = _skip(text, start + 1) if text[start] == "," else start
    return members, start


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
