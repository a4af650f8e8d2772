"""The other members, as something to ask."""

import contextlib
from collections.abc import AsyncGenerator
from typing import Any

import msgspec

from tailtower.fleet.arrival import arrived
from tailtower.fleet.calls import Calls
from tailtower.fleet.failures import UnreachableError, misread
from tailtower.fleet.mirror import Mirror
from tailtower.fleet.wire import Ask
from tailtower.model.errors import NotFoundError


class Peers:
    def __init__(self, mirror: Mirror, calls: Calls) -> None:
        self.mirror, self._calls = mirror, calls

    async def values(self, host: str, ask: Ask, kind: Any) -> AsyncGenerator[Any, None]:
        if (peer := self.mirror.peers.get(host)) is None:
            raise NotFoundError(f"the fleet has no member {host[:80]!r}")
        if not peer.reachable:
            raise UnreachableError(host)
        async with contextlib.aclosing(self._calls.values(host, ask)) as values:
            async for value in values:
                try:
                    decoded = msgspec.json.decode(value, type=kind)
                except (ValueError, RecursionError):
                    raise misread(host) from None
                yield arrived(decoded, host, peer.shift)

    async def one(self, host: str, ask: Ask, kind: Any) -> Any:
        values = [value async for value in self.values(host, ask, kind)]
        if len(values) != 1:
            raise misread(host)
        return values[0]
