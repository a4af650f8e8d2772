"""Token counts as ACP agents report them."""

from typing import Any

import msgspec
from msgspec.structs import astuple

from tailtower.model.events import Tokens
from tailtower.sources.parsing import Camel, Count


class _Counts(Camel):
    total_tokens: Count | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    thought_tokens: Count | None = None
    cached_read_tokens: Count | None = None
    cached_write_tokens: Count | None = None


def tokens_of(usage: dict[str, Any]) -> Tokens:
    """Agents differ on whether the input includes the cache and the output the thoughts. The total includes all."""
    counts = msgspec.convert(usage, _Counts)
    total, given, output = counts.total_tokens or 0, counts.input_tokens or 0, counts.output_tokens or 0
    thoughts = counts.thought_tokens or 0
    read, written = counts.cached_read_tokens or 0, counts.cached_write_tokens or 0
    in_neither = total - given - output
    if in_neither in (thoughts, thoughts + read + written) and in_neither != read + written:
        output += thoughts
    return Tokens(max(0, (total or given + output) - output - read - written), output, read, written)


def growth(before: Tokens, now: Tokens) -> Tokens:
    """A running total that has fallen has started again."""
    if now.total < before.total:
        return now
    return Tokens(*(max(0, new - old) for old, new in zip(astuple(before), astuple(now), strict=True)))
