"""Asking all members at once. One that is away, fails or is slow is `missing`, and the rest still answer."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Container
from typing import TypeVar

from msgspec.structs import replace

from tailtower.fleet.mirror import Mirror
from tailtower.model.errors import TailtowerError
from tailtower.model.fleet import Member, no_member

T = TypeVar("T")


class Gathering:
    """It serves one question, to every member or to `host` alone. Each has `seconds` to answer."""

    def __init__(self, mirror: Mirror, host: str | None, seconds: float = 0) -> None:
        host = self.host = host and host.lower()
        if host is not None and host not in (mirror.name, *mirror.peers) and not mirror.problem:
            raise no_member(host)
        self.here = host in (None, mirror.name)
        self.hosts = sorted(name for name, peer in mirror.peers.items() if peer.reachable and host in (None, name))
        self.seconds, self._peers = seconds, dict(mirror.peers)
        self._members = {member.name: member for member in mirror.members()}
        away = mirror.missing(host)
        # Cut off, this machine cannot know whether there is such a member.
        self._missing = away if away or self.here or self.hosts else mirror.missing()[:1]

    @property
    def missing(self) -> list[Member]:
        return sorted(self._missing, key=lambda member: (not member.local, member.name))

    def shift(self, host: str) -> float:
        return self._peers[host].shift

    def leave_out(self, problem: str) -> None:
        self._missing += [replace(self._members[host], problem=problem) for host in self.hosts]
        self.hosts = []

    async def each(self, ask: Callable[[str], Awaitable[T]], among: Container[str] | None = None) -> dict[str, T]:
        answers: dict[str, T] = {}

        async def one(host: str) -> None:
            async with self.asking(host):
                answers[host] = await ask(host)

        await asyncio.gather(*(one(host) for host in self.hosts if among is None or host in among))
        return answers

    @contextlib.asynccontextmanager
    async def asking(self, host: str) -> AsyncIterator[asyncio.Timeout]:
        problem = None
        try:
            async with asyncio.timeout(self.seconds) as deadline:
                yield deadline
        except TimeoutError:
            problem = f"no answer within {self.seconds:g} s"
        except TailtowerError as error:
            problem = str(error)
        if problem:
            reachable = self._peers[host].reachable
            self._missing.append(
                replace(self._members[host], reachable=reachable, problem=problem if reachable else None)
            )


def shifted(moment: float | None, seconds: float) -> float | None:
    return None if moment is None else moment + seconds
