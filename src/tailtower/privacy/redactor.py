"""Runs rules over a text and paints over what they find."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from tailtower.model.plain import MASK
from tailtower.privacy.cues import shared_cues
from tailtower.privacy.patterns import compile_pattern, pattern_spans
from tailtower.privacy.rule import Finder, Rule, Span, compiled

MEMO_TEXT_LENGTH = 200
MEMO_SIZE = 4096

# A terminal's control sequence, raw or as JSON, a shell or `cat -v` writes it.
COLOUR = r"(?:\x1b|\\+(?:u001[bB]|x1[bB]|033|e)|\^\[)(?:\[[0-9;:?]*[A-Za-z]|\(B)"
COLOUR_CUE = r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e)|\^\[)[\[(]"
NOT_A_BREAK = re.compile(r"[^\r\n]+")


class Redactor:
    def __init__(self, rules: Sequence[Rule], patterns: Sequence[str] = ()) -> None:
        self.rules = rules
        # Two sets, since the states of one that counts characters and also tracks words multiply on base64.
        self._worded = [rule for rule in rules if not rule.wordless]
        self._wordless = [rule for rule in rules if rule.wordless]
        self._words = shared_cues((*(rule.cue for rule in self._worded), COLOUR_CUE))
        self._shapes = shared_cues(tuple(rule.cue for rule in self._wordless))
        self._patterns = [compile_pattern(pattern) for pattern in patterns]
        self._memo: dict[str, str] = {}

    def mask(self, text: str, also: Finder | None = None) -> str:
        """`also` finds what only the text's context gives away."""
        if also or len(text) > MEMO_TEXT_LENGTH:
            return self._mask(text, also)
        masked = self._memo.get(text)
        if masked is None:
            if len(self._memo) >= MEMO_SIZE:
                self._memo.clear()
            masked = self._memo[text] = self._mask(text, None)
        return masked

    def study(self, data: bytes) -> None:
        """Builds the states of the automata that such text needs."""
        self._words.found_in(data)
        self._shapes.found_in(data)

    def _mask(self, text: str, also: Finder | None) -> str:
        data = text.encode("utf-8", "surrogatepass")
        words = self._words.found_in(data)
        if len(self._worded) in words:
            spans = list(self._spans_between_colours(data, also))
        else:
            spans = self._spans(data, words, also)
        return paint(data, spans) if spans else text

    def _spans(self, data: bytes, words: Iterable[int], also: Finder | None) -> list[Span]:
        spans: list[Span] = list(also(data)) if also else []
        for index in words:
            if index < len(self._worded):
                spans += self._worded[index].find(data)
        for index in self._shapes.found_in(data):
            spans += self._wordless[index].find(data)
        for regex in self._patterns:
            spans += pattern_spans(regex, data)
        return spans

    def _spans_between_colours(self, data: bytes, also: Finder | None) -> Iterator[Span]:
        """A colour code can split a key (`grep --color`), or be all that parts it from the word before."""
        codes = [match.span() for match in compiled(COLOUR).finditer(data)]
        runs = list(zip([0] + [end for _, end in codes], [start for start, _ in codes] + [len(data)], strict=True))
        pieces = [data[start:end] for start, end in runs]
        for joint in (b"", b" "):
            plain = joint.join(pieces)
            offsets = [0, *accumulate(len(piece) + len(joint) for piece in pieces)]
            for start, end in merged(self._spans(plain, self._words.found_in(plain), also)):
                index = bisect_right(offsets, start) - 1
                while index < len(runs) and offsets[index] < end:
                    shift = runs[index][0] - offsets[index]
                    yield max(start + shift, runs[index][0]), min(end + shift, runs[index][1])
                    index += 1


def merged(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        elif start < end:
            result.append((start, end))
    return result


def paint(data: bytes, spans: Iterable[Span]) -> str:
    parts, position = [], 0
    for first, last in merged(spans):
        start, end = max(position, character_start(data, first, -1)), character_start(data, last, 1)
        parts.append(data[position:start].decode("utf-8", "surrogatepass"))
        parts.append(blot(data[start:end].decode("utf-8", "surrogatepass")))
        position = end
    parts.append(data[position:].decode("utf-8", "surrogatepass"))
    return "".join(parts)


def character_start(data: bytes, position: int, step: int) -> int:
    while position < len(data) and 0x80 <= data[position] < 0xC0:
        position += step
    return position


def blot(text: str) -> str:
    """All of `text` hidden, but for its line breaks."""
    if "\n" in text or "\r" in text:
        return NOT_A_BREAK.sub(lambda line: MASK * len(line[0]), text)
    return MASK * len(text)
