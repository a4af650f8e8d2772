"""Live events of other machines' sessions. They travel only while someone here watches."""

import asyncio
import contextlib
import time
from collections.abc import Collection

from tailtower.fleet.local import Hub
from tailtower.fleet.peers import Peers
from tailtower.fleet.wire import AskFollow
from tailtower.model.errors import TailtowerError
from tailtower.model.updates import Hello, Reset, Update

# A page that changes what it follows is back within this time.
LINGER_SECONDS = 2
RETRY_SECONDS = 0.5


class Following:
    def __init__(self, peers: Peers, hub: Hub) -> None:
        self._peers, self._hub = peers, hub
        self._relays: dict[str, tuple[asyncio.Task[None], asyncio.Event]] = {}
        self._wanted: dict[str, float] = {}

    async def begin(self, session_ids: Collection[str]) -> None:
        """Returns once each one's events are on their way, or its machine has failed to answer."""
        for session_id in session_ids:
            self._wanted[session_id] = time.monotonic()
            if session_id not in self._relays:
                tried = asyncio.Event()
                self._relays[session_id] = asyncio.create_task(self._while_wanted(session_id, tried)), tried
        for tried in [self._relays[session_id][1] for session_id in session_ids]:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(tried.wait(), LINGER_SECONDS / 2)

    def close(self) -> None:
        for task, _ in self._relays.values():
            task.cancel()

    async def _while_wanted(self, session_id: str, tried: asyncio.Event) -> None:
        relay = asyncio.create_task(self._relay(session_id, tried))
        try:
            while time.monotonic() - self._wanted[session_id] < LINGER_SECONDS:
                await asyncio.sleep(LINGER_SECONDS / 2)
                if session_id in self._hub.followed:
                    self._wanted[session_id] = time.monotonic()
        finally:
            relay.cancel()
            del self._relays[session_id], self._wanted[session_id]

    async def _relay(self, session_id: str, tried: asyncio.Event) -> None:
        own_id, _, host = session_id.rpartition("@")
        while True:
            with contextlib.suppress(TailtowerError):
                async with contextlib.aclosing(self._peers.values(host, AskFollow(own_id), Update)) as updates:
                    async for update in updates:
                        # What was written while nothing was relayed is had by loading again.
                        anew = isinstance(update, Hello | Reset)
                        self._hub.publish(Reset(session_id) if anew else update, only_for=session_id)
                        tried.set()
            tried.set()
            await asyncio.sleep(RETRY_SECONDS)
