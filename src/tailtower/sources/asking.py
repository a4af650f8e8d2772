"""Asking another program something, again and again, without ever waiting long for it."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

PATIENCE_SECONDS = 0.25
STALE_SECONDS = 2
T = TypeVar("T")


class Asked(Generic[T]):
    """`ask` runs on a thread, and must time out by itself. Its answer is None if it raised."""

    def __init__(self, ask: Callable[[], T], every_seconds: float) -> None:
        self._ask, self._every = ask, every_seconds
        self._answer: T | None = None
        self._asked_at = float("-inf")
        self._asking: threading.Thread | None = None

    def latest(self) -> T | None:
        """The last answer. It waits a moment for a new one only if nobody has asked for a while."""
        age = time.monotonic() - self._asked_at
        if age >= self._every and not (self._asking and self._asking.is_alive()):
            self._asked_at = time.monotonic()
            stale = age > self._every + STALE_SECONDS
            self._answer = None if stale else self._answer
            self._asking = threading.Thread(target=self._run, daemon=True)
            self._asking.start()
            if stale:
                self._asking.join(PATIENCE_SECONDS)
        return self._answer

    def _run(self) -> None:
        try:
            self._answer = self._ask()
        except Exception:
            self._answer = None
