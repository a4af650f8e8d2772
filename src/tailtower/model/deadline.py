"""A time limit that neither a suspend nor a change of the clock can stretch."""

import math
import time


class Deadline:
    """The monotonic clock stands still in a suspend, and the wall clock can be set back, so either one ends it."""

    def __init__(self, seconds: float) -> None:
        self._monotonic, self._wall = time.monotonic() + seconds, time.time() + seconds

    @property
    def endless(self) -> bool:
        return self._wall == math.inf

    @property
    def passed(self) -> bool:
        return time.monotonic() >= self._monotonic or time.time() >= self._wall
