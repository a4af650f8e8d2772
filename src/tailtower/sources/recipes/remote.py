"""An agent whose sessions run in a daemon that other programs may talk to. A signal gives its address."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple, Protocol

from tailtower.model.actions import Image
from tailtower.model.requests import Request


class Pending(NamedTuple):
    """Each way to decide returns once the daemon has closed the request. `answer` takes each question's words."""

    request: Request
    approve: Callable[[], Awaitable[None]]
    reject: Callable[[str], Awaitable[None]]
    answer: Callable[[list[list[str]]], Awaitable[None]]


Show = Callable[[Pending], Callable[[], None]]
"""Puts a request before the person, and returns what withdraws it."""


class Remote(Protocol):
    """One connection. Its failures are TailtowerError."""

    async def watch(self, show: Show) -> None:
        """Shows the requests of all sessions, those that already wait too, until the daemon goes away."""

    async def send(self, native_id: str, text: str, images: Sequence[Image]) -> bool:
        """True if the daemon has queued it behind a running turn. Once it may have arrived, nothing is raised."""

    async def stop(self, native_id: str) -> None: ...


class RemoteRecipe(NamedTuple):
    """`commands` are the first characters of what only the agent's own terminal can run."""

    connect: Callable[[str], AbstractAsyncContextManager[Remote]]
    commands: tuple[str, ...]
