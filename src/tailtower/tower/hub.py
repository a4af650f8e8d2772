"""Hands updates to subscribers, each at its own pace, from one bounded history."""

import asyncio
import contextlib
import itertools
import os
import time
from collections import Counter, deque
from collections.abc import AsyncGenerator, Collection
from typing import NamedTuple

import msgspec

from tailtower.model.updates import Heartbeat, Hello, Numbered, Reset, Update

KEPT_UPDATES = 10_000
KEPT_BYTES = 8 << 20
HEARTBEAT_SECONDS = 5
RESUME_SECONDS = 600


class Kept(NamedTuple):
    """With `only_for`, it goes to that session's subscribers alone."""

    update: Update
    only_for: str | None
    size: int


class Hub:
    def __init__(self) -> None:
        self.followed: Counter[str] = Counter()
        self._left: dict[str, float] = {}
        self._run = os.urandom(4).hex()
        self._history: deque[Kept] = deque()
        self._count = self._size = 0
        self._news = asyncio.Event()
        self._closed = False

    def publish(self, update: Update, only_for: str | None = None) -> None:
        kept = Kept(update, only_for, len(msgspec.json.encode(update)))
        self._history.append(kept)
        self._count += 1
        self._size += kept.size
        while len(self._history) > KEPT_UPDATES or (self._size > KEPT_BYTES and len(self._history) > 1):
            self._size -= self._history.popleft().size
        self._news.set()

    def is_wanted(self, session: str) -> bool:
        """Whether someone follows this session, or did a moment ago and may resume."""
        return session in self.followed or time.monotonic() - self._left.get(session, float("-inf")) < RESUME_SECONDS

    def close(self) -> None:
        self._closed = True
        self._news.set()

    async def subscribe(self, sessions: Collection[str], after: str | None) -> AsyncGenerator[Numbered, None]:
        resumed = self._position(after)
        position = self._count if resumed is None else resumed
        self.followed += Counter(sessions)
        try:
            yield self._numbered(position, Hello(resumed is not None))
            if after and resumed is None:
                yield self._numbered(position, Reset())
            due = time.monotonic() + HEARTBEAT_SECONDS
            while not self._closed:
                behind = self._count - position
                if behind > len(self._history):
                    return
                for kept in reversed(list(itertools.islice(reversed(self._history), behind))):
                    position += 1
                    if kept.only_for is None or kept.only_for in sessions:
                        due = time.monotonic() + HEARTBEAT_SECONDS
                        yield self._numbered(position, kept.update)
                if time.monotonic() >= due:
                    due = time.monotonic() + HEARTBEAT_SECONDS
                    yield self._numbered(position, Heartbeat(time.time()))
                if position == self._count and not self._closed:
                    self._news.clear()
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(due - time.monotonic()):
                            await self._news.wait()
        finally:
            self.followed -= Counter(sessions)
            self._left = {one: left for one, left in self._left.items() if self.is_wanted(one)}
            self._left |= dict.fromkeys(sessions, time.monotonic())

    def _numbered(self, position: int, update: Update) -> Numbered:
        return Numbered(f"{self._run}-{position}", update)

    def _position(self, after: str | None) -> int | None:
        run, _, number = (after or "").partition("-")
        if run != self._run or not number.isdecimal() or len(number) > 18:
            return None
        return int(number) if 0 <= self._count - int(number) <= len(self._history) else None
