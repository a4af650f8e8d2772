"""Masks text that arrives in pieces."""

import re
from collections.abc import Callable

from tailtower.model.plain import MASK

# Earlier text that is masked again with each piece, so that rules see where a block began.
CONTEXT = 4096
# A line longer than this is passed on in parts, each with its last CONTEXT characters held back.
LONGEST_LINE = 65_536
# Masked text with no longer gap than this counts as one block.
BLOCK_GAP = 512
# Lines that only the ones after them can show to be part of an environment dump or of a key.
UNDECIDED = re.compile(r"[A-Za-z_]\w*=|[A-Za-z0-9+/=]{16,}\s*$|Name +Value|----|data:| +[\w.-]+: \S+=$")
UNDECIDED_FOR = 16_384


class PipeMasker:
    """Relies on `mask` keeping the length of a text."""

    def __init__(self, mask: Callable[[str], str]) -> None:
        self._mask = mask
        self._held = ""
        self._opening = ""
        self._recent = ""

    def add(self, piece: str) -> None:
        self._held += piece

    @property
    def undecided(self) -> bool:
        """Whether it is worth a short wait to see the next lines before releasing these."""
        if len(self._held) > UNDECIDED_FOR:
            return False
        return any(map(UNDECIDED.match, self._held.split("\n")[-4:-1]))

    def release(self, *, final: bool = False) -> str:
        """The masked form of all whole lines that are held, or at the end of everything."""
        held = self._held
        count = len(held) if final else max(held.rfind("\n"), held.rfind("\r")) + 1
        if len(held) - count > LONGEST_LINE:
            count = len(held) - CONTEXT
        if not count:
            return ""
        text = self._opening + self._recent + held
        masked = self._mask(text)
        start = len(text) - len(held)
        self._held = held[count:]
        self._remember(text[: start + count], masked)
        return masked[start : start + count]

    def _remember(self, text: str, masked: str) -> None:
        """Keeps the latest text and, if that is inside a masked block, the block's opening. The middle can go."""
        recent = line_start(text, len(text) - CONTEXT)
        block = recent
        while (earlier := masked.find(MASK, max(0, block - BLOCK_GAP), block)) >= 0:
            block = earlier
        opening = line_start(text, block - BLOCK_GAP) if block < recent else recent
        self._opening = text[opening : min(recent, line_start(text, opening + 2 * CONTEXT))]
        self._recent = text[recent:]


def line_start(text: str, position: int) -> int:
    """The start of the line that `position` is in, unless that is far."""
    position = max(0, position)
    earliest = max(0, position - CONTEXT // 2)
    if (line_break := text.rfind("\n", earliest, position)) >= 0:
        return line_break + 1
    return position if earliest else 0
