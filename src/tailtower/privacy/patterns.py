"""The user's own patterns."""

from collections.abc import Iterator, Sequence
from typing import Any

import re2

from tailtower.privacy.rule import Span

LOOKAHEAD = 4096
SHUT = "Nothing is shown until that is mended."


def compile_pattern(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    # Text is masked in pieces of any size, so ^ and $ can only mean the ends of a line.
    return re2.compile(b"(?m)" + pattern.encode(errors="surrogatepass"), options)


def refusal(pattern: str) -> str | None:
    """Why RE2 cannot use it."""
    try:
        compile_pattern(pattern)
    except re2.error as error:
        # After the colon RE2 quotes the pattern, which may spell out the very thing to be hidden.
        return str(error.args[0].partition(b":")[0].decode())
    return None


def first_problem(patterns: Sequence[str]) -> str | None:
    for number, pattern in enumerate(patterns, 1):
        if reason := refusal(pattern):
            return f"privacy.patterns has a pattern, number {number}, that RE2 cannot use: {reason}. {SHUT}"
    return None


def pattern_spans(regex: Any, data: bytes) -> Iterator[Span]:
    """Each search sees a window that grows with the distance covered.

    One RE2 search is linear, but with a pattern like `a.*b|a` each of many would read to the end of the text.
    """
    position, window = 0, 2 * LOOKAHEAD
    while position < len(data):
        limit = position + window
        match = regex.search(data, position, limit)
        if limit < len(data) and (match is None or match.end() > limit - LOOKAHEAD):
            window *= 2
            continue
        if match is None:
            return
        yield match.span()
        position, window = max(match.end(), match.start() + 1), 2 * LOOKAHEAD
