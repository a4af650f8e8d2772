"""Compares JSON with the part of it that a scenario cares about."""

import re


class Has:
    """Equal to any text that holds `part`."""

    def __init__(self, part):
        self.part = part

    def __eq__(self, text):
        return isinstance(text, str) and self.part in text

    __hash__ = None

    def __repr__(self):
        return f"Has({self.part!r})"


class Line(Has):
    """Equal to a status line with these parts, in which `CLOCK` stands for any time."""

    CLOCK = "m:ss"

    def __eq__(self, text):
        return isinstance(text, str) and re.sub(r"(?<= · )\d+:\d\d\b", self.CLOCK, text) == self.part

    __hash__ = None

    def __repr__(self):
        return repr(self.part)


def differences(actual, wanted, path=""):
    """A dict may have more keys than are wanted; a list must be as long."""
    if isinstance(wanted, dict) and isinstance(actual, dict):
        for key, value in wanted.items():
            yield from differences(actual.get(key, "(no such field)"), value, f"{path}.{key}")
    elif isinstance(wanted, list) and isinstance(actual, list) and len(wanted) == len(actual):
        for index, (item, value) in enumerate(zip(actual, wanted, strict=True)):
            yield from differences(item, value, f"{path}[{index}]")
    elif wanted != actual:
        yield f"{path} is {actual!r}, not {wanted!r}"


def matches(actual, wanted):
    return not any(differences(actual, wanted))
