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
    total, given, output, thoughts, read, written = (count or 0 for count in astuple(msgspec.convert(usage, _Counts)))
    if total - given - output in (thoughts, thoughts + read + written) and total - given - output != read + written:
        output += thoughts
    return Tokens(max(0, (total or given + output) - output - read - written), output, read, written)


def growth(before: Tokens, now: Tokens) -> Tokens:
    """A running total that has fallen has started again."""
    if now.total < before.total:
        return now
    return Tokens(*(max(0, new - old) for old, new in zip(astuple(before), astuple(now), strict=True)))
