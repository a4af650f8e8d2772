"""Tells from raw bytes that no text in them can match. When in doubt, it lets the text through."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any

import re2

from tailtower.tower.search.words import composed, folded

# No character above has another letter case, or a canonical equivalent.
LAST_CHANGING = 0x2FA1D
MOST_PATTERNS, LONGEST_RUN = 3, 64
# What a word may lose from its middle: a colour code, a tag, the JSON between two joined strings, or a needless escape.
_LOST = r'(?:\\+u001b.*|<.*>|".*"|\\)*'
_ESCAPED_ASCII = r"\\u00[3-7]"


def patterns_for(tokens: Iterable[str]) -> dict[str, str]:
    """For a few of the tokens, the letters that are looked for, and a pattern that finds every spelling of them."""
    runs = sorted({_steady_run(token) for token in tokens} - {""}, key=lambda run: (-len(run), run))
    return {run: _pattern(run) for run in runs[:MOST_PATTERNS]}


def screen_of(patterns: dict[str, str], own_words: str, rewrites: str) -> Callable[[bytes], bool]:
    """`own_words` and `rewrites` are a decoder's."""
    doubt = f"|{rewrites}" if rewrites else ""
    searches = [_compiled(pattern + doubt).search for run, pattern in patterns.items() if run not in own_words]
    return lambda raw: all(search(raw) for search in searches)


def phrase_screen(terms: Iterable[str]) -> Callable[[bytes], bool]:
    """For texts in UTF-8. It asks for each term's ASCII letters and digits in their order, with no others between."""
    stretches = (max(re.split(r"[^\0-\x7f]", folded(term)), key=len) for term in terms)
    runs = sorted({re.sub("[^a-z0-9]", "", stretch) for stretch in stretches} - {""}, key=lambda run: (-len(run), run))
    doubts = _any_of(["\x1b", *(one for one, read in _changing().items() if re.search("[a-z0-9]", read))])
    searches = [_compiled(f"{'[^a-z0-9]*'.join(run[:LONGEST_RUN])}|{doubts}").search for run in runs[:MOST_PATTERNS]]
    return lambda raw: all(search(raw) for search in searches)


def _steady_run(token: str) -> str:
    """Its longest stretch without a letter that can be written as several, such as é."""
    marked = "".join(letter if unicodedata.is_normalized("NFD", letter) else " " for letter in token)
    return max(marked.split(), key=len, default="")


def _pattern(run: str) -> str:
    changing = _changing().items()
    # These make several letters or none, such as ß, or change places with their neighbours.
    odd = [one for one, read in changing if len(read) != 1 or unicodedata.combining(one)]
    doubts = [one for one in odd if set(_changing()[one]) & set(run) or not _changing()[one]]
    letters = ([letter, *(one for one, read in changing if read == letter)] for letter in run)
    return "|".join([_LOST.join(map(_any_of, letters)), _any_of(doubts), _ESCAPED_ASCII])


@cache
def _changing() -> dict[str, str]:
    """Each character that is matched as something else."""
    characters = "\n".join(map(chr, range(0x80, LAST_CHANGING + 1)))
    pairs = zip(characters.split("\n"), folded(composed(characters)).split("\n"), strict=True)
    return {one: read for one, read in pairs if read != one}


def _any_of(characters: Iterable[str]) -> str:
    spellings = []
    for one in characters:
        spellings.append("".join(f"\\x{byte:02x}" for byte in one.encode()))
        if not one.isascii():
            spellings.append(re.sub("(....)", r"\\\\+u\1", one.encode("utf-16-be").hex()))
    return f"(?:{'|'.join(spellings)})"


@lru_cache(32)
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.encoding, options.case_sensitive = re2.Options.Encoding.LATIN1, False
    options.never_capture, options.log_errors = True, False
    return re2.compile(pattern.encode(), options)
