"""A platform's faults: which may pass, how long to wait after one, and how to tell of it."""

import random

import aiohttp

from tailtower.chat.channel import ChannelError, TryAgainError

PASSING_FAULTS = (TryAgainError, aiohttp.ClientError, OSError, TimeoutError)
PAUSES = (0.25, 1, 2, 5, 10, 30)


def pause_after(error: BaseException | None, failures: int) -> float:
    asked = error.seconds if isinstance(error, TryAgainError) else None
    return asked or PAUSES[min(failures, len(PAUSES) - 1)] * random.uniform(1, 1.25)


def describe(error: BaseException) -> str:
    """A library's own text can quote an address, and some addresses hold the bot's token."""
    if isinstance(error, ChannelError):
        return str(error)
    if isinstance(error, aiohttp.ClientResponseError):
        return f"HTTP {error.status}"
    if isinstance(error, aiohttp.ClientConnectorError):
        return f"cannot connect to {error.host}: {error.os_error.strerror or type(error.os_error).__name__}"
    return "no answer in time" if isinstance(error, TimeoutError) else type(error).__name__
