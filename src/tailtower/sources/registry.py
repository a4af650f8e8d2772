"""The sources that there are."""

from functools import cache

from tailtower.sources.claude import ClaudeSource
from tailtower.sources.dsh import DshSource
from tailtower.sources.source import Source


@cache
def source_types() -> dict[str, type[Source]]:
    return {source.name: source for source in (ClaudeSource, DshSource)}
