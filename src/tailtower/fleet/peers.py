"""The other members, as something to ask."""

import contextlib
from collections.abc import AsyncGenerator
from typing import TypeVar

import msgspec

from tailtower.fleet.arrival import arrived
from tailtower.fleet.calls import Calls
from tailtower.fleet.failures import MisreadError, UnreachableError
from tailtower.fleet.mirror import Mirror
from tailtower.fleet.wire import Ask
from tailtower.model.fleet import no_member

T = TypeVar("T")


class Peers:
    def __init__(self, mirror: Mirror, calls: Calls) -> None:
        self.mirror, self._calls = mirror, calls

    async def values(self, host: str, ask: Ask, kind: type[T]) -> AsyncGenerator[T, None]:
        if (peer := self.mirror.peers.get(host)) is None:
            raise no_member(host)
        if not peer.reachable:
            raise UnreachableError(host)
        async with contextlib.aclosing(self._calls.values(host, ask)) as values:
            async for value in values:
                try:
                    decoded = msgspec.json.decode(value, type=kind)
                except (ValueError, RecursionError):
                    raise MisreadError(host) from None
                yield arrived(decoded, host, peer.shift)

    async def one(self, host: str, ask: Ask, kind: type[T]) -> T:
        values = [value async for value in self.values(host, ask, kind)]
        if len(values) != 1:
            raise MisreadError(host)
        return values[0]
