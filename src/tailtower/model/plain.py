"""Text from a log with nothing in it that a terminal would obey."""

import re
import unicodedata

MASK = "▓"
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNUSUAL = re.compile(r"[^\n\t -~]")
# Letters, marks and signs that Unicode draws as nothing.
_BLANK_MARKS = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


def plain(text: str) -> str:
    """Without colour codes, and with any other control character shown as a mark."""
    return CONTROL.sub("\ufffd", _ESCAPE_SEQUENCE.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


def exact(text: str) -> str:
    """With every character that would not show, or would change how others show, spelled out. Line breaks stay."""
    return _UNUSUAL.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩" if _is_hidden(found[0]) else found[0], text)


def _is_hidden(character: str) -> bool:
    return unicodedata.category(character)[0] in "CZ" or bool(_BLANK_MARKS.match(character))


def plain_line(text: str) -> str:
    return " ".join(plain(text).split())
