"""The words by which agents are told to ask nothing."""

import re

_WORD = re.compile(
    r"""(?:--?|[\w.-]+=)?["']?"""
    r"(?:yolo|(?:[\w-]+-)?full-access|bypass[_-]?permissions|dangerously[\w-]+|always-proceed|allow-all[\w-]*)"
    r"""["']?""",
    re.IGNORECASE,
)


def is_full_access(word: str) -> bool:
    return bool(_WORD.fullmatch(word.strip()))


def without_full_access(arguments: list[str]) -> list[str]:
    kept: list[str] = []
    for word in arguments:
        if not is_full_access(word):
            kept.append(word)
        elif kept and kept[-1].startswith("-") and not word.startswith("-"):  # The flag whose value it is.
            kept.pop()
    return kept
