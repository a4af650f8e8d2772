"""Where a word starts, and the tokens by which the index finds it."""

import re
import unicodedata

from tailtower.model.plain import plain

# Scripts in which a word may start at any character: Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
_LETTER = rf"[^\W_{_UNSPACED}]"
_RUN = re.compile(rf"([{_UNSPACED}]+)|{_LETTER}+")
_WITHIN_A_RUN = re.compile(rf"(?<={_LETTER}){_LETTER}")
# Between the parts of getName, HTTPServer or sha256.
HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=[0-9])"
_HUMP = re.compile(HUMP)
# The same places, in a form that is quick to search for.
_PART_START = re.compile(r"[A-Z0-9](?:(?<=[a-z0-9][A-Z])|(?<=[A-Z][A-Z])(?=[a-z])|(?<=[A-Za-z][0-9]))")
# Tokens are only compared as prefixes, so cutting them loses nothing, and keeps a blob's parts from adding up.
TOKEN_LENGTH = 16


def composed(text: str) -> str:
    """As it is matched: with one spelling for each accented letter, and no colour codes."""
    return unicodedata.normalize("NFC", plain(text) if "\x1b" in text else text)


def folded(text: str) -> str:
    return text.casefold().replace("\u0131", "i").replace("\u0307", "")


def is_edge(text: str, position: int) -> bool:
    """Whether a word, or a part of an identifier, may start or end here."""
    return not _WITHIN_A_RUN.match(text, position) or bool(_HUMP.match(text, position))


def tokens(text: str) -> list[str]:
    """Each word; and where a script has no spaces, each character with the next."""
    found = []
    for run in _RUN.finditer(text):
        if unspaced := run[1]:
            found += [unspaced[start : start + 2] for start in range(len(unspaced))]
        else:
            found.append(folded(run[0])[:TOKEN_LENGTH])
    return found


def index_words(written: str) -> str | None:
    """What SQLite's `ascii` tokenizer must see so that each edge starts a token. None if the text itself will do."""
    text = composed(written)
    parts = [tokens(text[part.start() : part.start() + TOKEN_LENGTH])[0] for part in _PART_START.finditer(text)]
    if text.isascii():
        return " ".join([text, *parts]) if parts or text != written else None
    return " ".join([*tokens(text), *parts])
