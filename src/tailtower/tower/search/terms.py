"""What a typed query asks for. It has no operators, so nothing typed is a syntax error."""

import re
from collections.abc import Iterator
from itertools import islice

from tailtower.model.errors import BadRequestError
from tailtower.tower.search.words import HUMP, composed, folded, is_edge, tokens

LONGEST_QUERY = 1000
# Of a long query, the longest tokens narrow the candidates enough.
MOST_TOKENS = 12
MOST_RANGES = 50
_TERM = re.compile(r'["“”「]([^"“”」]*)["“”」](\*?)|([^\s"“”]+)')
_SENTENCE_MARKS = "*'`()[]{},;:!?‘’，。、；：！？（）"
_GAP = r"[\s!-/:-@\[-`{-~‘’]+"
_INNER_GAP = re.compile(rf"(?<=[^\W_]){_GAP}(?=[^\W_])|\s+")
_SHARP_S = re.compile("ss|ß|ẞ", re.IGNORECASE)

Range = tuple[int, int]


class Term:
    """It starts where a word or a part of one does. If `whole`, it also ends at such a place."""

    def __init__(self, typed: str, whole: bool) -> None:
        self.tokens, self._whole = tokens(typed), whole
        pieces = (_SHARP_S.sub("(?:ss|ß)", re.escape(piece)) for piece in _INNER_GAP.split(typed))
        gap = rf"(?:{_GAP}|(?-i:{HUMP}))" if _is_wordy(typed) else r"\s+"
        self._pattern = re.compile(gap.join(pieces), re.IGNORECASE)

    def ranges(self, text: str) -> Iterator[Range]:
        position = 0
        while found := self._pattern.search(text, position):
            start, end = found.span()
            fits = is_edge(text, start) and (not self._whole or is_edge(text, end))
            if fits:
                yield start, end
            position = end if fits else start + 1


class Terms:
    """A text matches if it holds every one of them."""

    def __init__(self, typed: str) -> None:
        if len(typed) > LONGEST_QUERY:
            raise BadRequestError(f"a search can have {LONGEST_QUERY:,} characters at most")
        typed, wanted = composed(typed), []
        for phrase, star, word in _TERM.findall(typed):
            if term := phrase.strip() or word.lstrip(_SENTENCE_MARKS).rstrip(_SENTENCE_MARKS + "."):
                wanted.append((term, bool(phrase) and not star))
        wanted = wanted or [(marks, False) for marks in typed.split()]
        self._terms = [Term(*one) for one in dict.fromkeys(wanted)]
        self.typed = [term for term, _ in wanted]
        every = {token for term in self._terms for token in term.tokens}
        self.tokens = sorted(every, key=lambda token: (-len(token), token))[:MOST_TOKENS]

    def __bool__(self) -> bool:
        return bool(self._terms)

    def match(self, text: str) -> bool:
        simple = folded(text)
        return all(map(simple.__contains__, self.tokens)) and all(any(term.ranges(text)) for term in self._terms)

    def ranges(self, text: str, most: int = MOST_RANGES) -> list[Range]:
        """The first matches of each term, in order and apart from each other."""
        merged: list[Range] = []
        for start, end in sorted(found for term in self._terms for found in islice(term.ranges(text), most)):
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged


def _is_wordy(typed: str) -> bool:
    """Whether every gap lies between two words. Gaps beside typed marks would be ambiguous, and slow to match."""
    return not re.search(r"[^\w\s]\s|\s[^\w\s]|_\s|\s_", _INNER_GAP.sub(" ", typed))
