"""Cuts a long text after masking it, at the cost of the part that is shown."""

import re
from collections.abc import Callable

from tailtower.model.plain import MASK
from tailtower.model.text import Clip
from tailtower.privacy.files import FILE_CUE
from tailtower.privacy.rule import compiled

# Masked on the far side of a cut, so that rules see the whole of what straddles it.
MARGIN = 512
# How far before a shown tail the line that opens a key block, a dump or a secret file is looked for.
LOOKBACK = 32_768
OPENER = (
    rf"PRIVATE KEY|Private-Lines|(?:\+\+\+ |File: |> ?|cat )\S*{FILE_CUE}|[$#%>] (?:env|printenv|set|export)\b|"
    r"""(?:^|[\n\0+"]|\\n)(?:PATH|Path|HOME|SHELL|PWD|SHLVL|APPDATA)=|  -----\s|kind: Secret|"""
    r"(?i:secret|password|token|key): [|>]"
)
UNBROKEN = re.compile(r"[\w+/=.%~-]*", re.ASCII)
DIGIT = re.compile(r"\d")
GAP = "\n…\n"

Mask = Callable[[str], str]


def clipped(text: str, clip: Clip, mask: Mask | None) -> str:
    """`text`, which is longer than `clip` allows, at exactly that length."""
    if clip.keep == "head":
        return head(text, clip.length - 1, mask) + "…"
    if clip.keep == "tail":
        return "…" + tail(text, clip.length - 1, mask)
    first = (clip.length - len(GAP)) // 2
    last = clip.length - len(GAP) - first
    if mask and len(text) <= clip.length + 2 * MARGIN:
        text, mask = mask(text), None
    return head(text, first, mask) + GAP + tail(text, last, mask)


def head(text: str, length: int, mask: Mask | None) -> str:
    if mask is None:
        return text[:length]
    window = text[: length + MARGIN]
    shown = mask(window)[:length]
    unsure = cut_run(window[::-1]) - MARGIN if len(window) < len(text) else 0
    return shown[:-unsure] + MASK * unsure if unsure > 0 else shown


def tail(text: str, length: int, mask: Mask | None) -> str:
    cut = len(text) - length
    if mask is None:
        return text[cut:]
    start, earliest = max(0, cut - MARGIN), max(0, cut - LOOKBACK)
    # One byte for each character, so that offsets carry over.
    opener = compiled(OPENER).search(text[earliest:start].encode("ascii", "replace"))
    if opener:
        start = max(0, earliest + opener.start() - MARGIN)
    window = text[start:]
    shown = mask(window)[cut - start :]
    unsure = cut_run(window) - (cut - start) if start else 0
    return MASK * unsure + shown[unsure:] if unsure > 0 else shown


def cut_run(text: str) -> int:
    """The length of the word that `text` starts in, if it could be part of a key too long for the margin."""
    run = UNBROKEN.match(text)
    return run.end() if run and DIGIT.search(run[0]) else 0
