"""Tells whether a function's time grows faster than its text."""

import time
from collections.abc import Callable

from stress.fuzz.case import require

# For four times the text, linear time takes four times as long, and quadratic time sixteen.
WORST_GROWTH = 9
NOTICEABLE_SECONDS = 0.02


def require_linear(work: Callable[[str], object], parts: tuple[str, str, str], length: int, rule: str) -> None:
    """`parts` are the text's start, what is repeated up to `length`, and its end."""
    start, unit, end = parts

    def seconds(size: int) -> float:
        began = time.process_time()
        work(start + unit * (size // max(1, len(unit))) + end)
        return time.process_time() - began

    def grows_too_fast() -> bool:
        long = seconds(length)
        return long > NOTICEABLE_SECONDS and long > WORST_GROWTH * seconds(length // 4)

    require(not all(grows_too_fast() for _ in range(3)), rule, parts)  # Thrice, since timings are noisy.
