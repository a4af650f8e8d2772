"""Tells in one pass over a text which rules are worth running."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import re2

from tailtower.privacy.rule import byte_options

TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])+\]|[()|]")
OPENING = re.compile(r"\(\?i?:|\((?!\?)")


class Cues:
    def __init__(self, cues: Sequence[str]) -> None:
        self._set = re2.Set.SearchSet(byte_options())
        # Apart, the branches of all cues share their first letters, and the set warms up far sooner.
        self._owners = {self._set.Add(part.encode()): index for index, cue in enumerate(cues) for part in branches(cue)}
        # A set that fails answers as if nothing matched, so one member matches every text.
        self._always = self._set.Add(rb"\z")
        self._set.Compile()

    def found_in(self, data: bytes) -> set[int]:
        found = self._set.Match(data)
        found.remove(self._always)
        return {self._owners[member] for member in found} if found else set()


# A save of the config makes a new door, which finds the automata as warm as the old one left them.
shared_cues = lru_cache(maxsize=4)(Cues)


def branches(pattern: str) -> Iterator[str]:
    """Patterns that together match the same. `a|(?:b|c)d` gives `a`, `bd` and `cd`."""
    start = 0
    for token in _outer_tokens(pattern):
        if token[0] == "|":
            yield from _opened(pattern[start : token.start()])
            start = token.end()
    yield from _opened(pattern[start:])


def _opened(branch: str) -> Iterator[str]:
    opening = OPENING.match(branch)
    closing = next(_outer_tokens(branch)) if opening else None
    if not opening or not closing or branch.startswith(("?", "*", "+", "{"), closing.end()):
        yield branch
        return
    rest = branch[closing.end() :]
    for first in branches(branch[opening.end() : closing.start()]):
        yield f"(?i:{first}){rest}" if opening[0] == "(?i:" else first + rest


def _outer_tokens(pattern: str) -> Iterator[re.Match[str]]:
    """Those outside any group, and each bracket that closes an outermost one."""
    depth = 0
    for token in TOKEN.finditer(pattern):
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth:
            yield token
