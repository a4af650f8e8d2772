from typing import Literal

from msgspec import Struct


class Finding(Struct):
    """A `warning` is a limit on what is shown; a `problem` is something broken. Both come with a remedy."""

    level: Literal["ok", "warning", "problem"]
    text: str
    remedy: str | None = None


class Section(Struct):
    name: str
    findings: list[Finding]


def ok(text: str) -> Finding:
    return Finding("ok", text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
