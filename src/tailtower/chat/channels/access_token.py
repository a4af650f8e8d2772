"""A token that an app's id and secret buy for a while."""

import asyncio
from collections.abc import Awaitable, Callable
from time import time as now
from typing import TypeVar

from tailtower.chat.channel import ChannelError

T = TypeVar("T")
EARLY_SECONDS = 300


class TokenRefusedError(ChannelError):
    """The platform no longer takes the token, whatever lifetime it gave."""


class AccessToken:
    """`fetch` returns a new one, and its lifetime in seconds."""

    def __init__(self, fetch: Callable[[], Awaitable[tuple[str, float]]]) -> None:
        self._fetch, self._fetching = fetch, asyncio.Lock()
        self._token, self._good_until = "", 0.0

    async def use(self, call: Callable[[str], Awaitable[T]]) -> T:
        token = await self._current()
        try:
            return await call(token)
        except TokenRefusedError:
            return await call(await self._current(refused=token))

    async def _current(self, refused: str | None = None) -> str:
        async with self._fetching:
            # By the wall clock, since the monotonic one stops while a laptop sleeps.
            if self._token == refused or now() >= self._good_until:
                self._token, seconds = await self._fetch()
                self._good_until = now() + max(seconds - EARLY_SECONDS, seconds / 2)
            return self._token
