"""Live events of other machines' sessions. They travel only while someone here watches."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Collection

from tailtower.fleet.local import Hub
from tailtower.fleet.peers import Peers
from tailtower.fleet.wire import AskFollow, Followed
from tailtower.model.errors import TailtowerError
from tailtower.model.updates import Hello, JobOutputChanged, NewEvent, Reset

# A page that changes what it follows is back within this time.
LINGER_SECONDS = 2
RETRY_SECONDS = 0.5
logger = logging.getLogger(__name__)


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
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS / 2):
                for tried in [self._relays[session_id][1] for session_id in session_ids]:
                    await tried.wait()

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
        after = None
        while True:
            try:
                async with contextlib.aclosing(self._peers.values(host, AskFollow(own_id, after), Followed)) as news:
                    async for one in news:
                        after = one.id
                        self._take(session_id, one)
                        tried.set()
            except TailtowerError as error:
                logger.debug("fleet: %s", error)
            except Exception:
                logger.exception("fleet: following %s failed", session_id)
                after = None
            tried.set()
            await asyncio.sleep(RETRY_SECONDS)

    def _take(self, session_id: str, one: Followed) -> None:
        match one.update:
            case Hello(resumed=False) | Reset():
                # What was written while nothing was relayed is had by loading again.
                self._hub.publish(Reset(session_id), only_for=session_id)
            case NewEvent() | JobOutputChanged() if one.update.session == session_id:
                self._hub.publish(one.update, only_for=session_id)
