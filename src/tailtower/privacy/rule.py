"""What a rule is, and the pieces that patterns share.

Patterns run on UTF-8 bytes read as Latin-1, so `\\w` and `\\b` are ASCII and Chinese text counts as a boundary.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple, cast

import re2

Span = tuple[int, int]
Finder = Callable[[bytes], Iterable[Span]]
Check = Callable[[bytes, int, int], bool]

# Where a word can start: also after an escaped newline, a percent code or a \u escape, which end in a letter or digit.
EDGE = r"(?:\b|_|\\[nrt]|%[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4})"
# A quote, a line break and a path separator, at any depth of JSON escaping.
QUOTE = r"""\\*["']"""
BREAK = r"(?:\r?\n|(?:\\+r)?\\+n)"
SLASH = r"(?:\\*/|\\+|%2[Ff]|%5[Cc])"
HEX = "[0-9A-Fa-f]"


class Rule(NamedTuple):
    """One kind of thing to hide.

    `find` runs only on text that holds `cue`, a short pattern. A cue with no fixed word in it is `wordless`.
    `hides` and `keeps` are examples. In them «…» marks what must go (all, if nothing is marked), and the tests
    fill in `<a20>` and its like with random characters, so that nothing here looks like a live key.
    """

    name: str
    cue: str
    find: Finder
    hides: tuple[str, ...] = ()
    keeps: tuple[str, ...] = ()
    wordless: bool = False


def byte_options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    return options


@cache
def compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), byte_options())


class Lazy:
    def __init__(self, pattern: bytes, flags: int) -> None:
        self._arguments = pattern, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(*self._arguments), name)
        setattr(self, name, value)
        return value


def lazy(pattern: bytes, flags: int = 0) -> re.Pattern[bytes]:
    """A pattern for Python's own engine, compiled when first used.

    That engine is quicker on a few bytes and can look around, but it backtracks: give it a bounded slice, or a
    pattern that cannot. No possessive group, which Python gets wrong before 3.11.5.
    """
    return cast(re.Pattern[bytes], Lazy(pattern, flags))


def matches(pattern: str, check: Check | None = None) -> Finder:
    """Finds the pattern's groups, or all of it if it has none. `check` may turn a span down."""

    def find(data: bytes) -> Iterator[Span]:
        regex = compiled(pattern)
        groups = range(1, regex.groups + 1) or (0,)
        for match in regex.finditer(data):
            for group in groups:
                start, end = match.span(group)
                if start < end and (check is None or check(data, start, end)):
                    yield start, end

    return find


def starts_word(data: bytes, position: int) -> bool:
    """EDGE, for checks."""
    before = data[max(0, position - 6) : position]
    return not before[-1:].isalnum() or before[-2:-1] == b"\\" or before[-3:-2] == b"%" or before[-6:-4] == b"\\u"
