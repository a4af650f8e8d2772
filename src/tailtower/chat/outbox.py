"""The one way out to a chat: masked, split, in order for each room, and tried again while that can help."""

import asyncio
import itertools
import time
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from tailtower.chat.channel import Channel, ChannelError, Incoming, Part, Room, TryAgainError
from tailtower.chat.faults import PASSING_FAULTS, describe, pause_after
from tailtower.chat.links import Links
from tailtower.model.chat import Message
from tailtower.privacy.door import Door
from tailtower.store.chat import ChatStore

REPLY_PATIENCE_SECONDS = 300
T = TypeVar("T")


class Outbox:
    def __init__(self, links: Links, store: ChatStore, door: Callable[[], Door]) -> None:
        self._links, self._store, self._door = links, store, door
        self._turns: defaultdict[Room, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def send(
        self,
        room: Room,
        message: Message,
        cause: Incoming | None = None,
        patience: float = REPLY_PATIENCE_SECONDS,
        wanted: Callable[[bool], bool] = lambda begun: True,
    ) -> float:
        """Returns when its last part left. If a part fails, none after it is sent.

        `wanted` is asked before each try, and told whether a part has left already. If it says no, this returns 0.
        """
        shown, left = self._door().show(message, whole=True), 0.0
        async with self._turns[room]:
            deadline = time.monotonic() + patience

            async def split(channel: Channel) -> list[str]:
                return await asyncio.to_thread(channel.split, shown)  # A long text full of markup takes a while.

            async def send(part: Part, channel: Channel) -> str | None:
                nonlocal left
                left = time.time() if wanted(number > 1) else 0
                return await channel.send(room, part, cause) if left else None

            texts = await self._persist(room, split, deadline)
            for number, text in enumerate(texts, 1):
                part = Part(text, shown.buttons if number == len(texts) else (), uuid.uuid4().hex)
                sent = await self._persist(room, partial(send, part), deadline)
                if not left:
                    break
                self._links.note_sending(room.platform, None)
                if sent and message.session:
                    self._store.note_sent(room.platform, f"{room.id}/{sent}", message.session)
        return left

    async def send_image(self, room: Room, image: bytes, media_type: str, cause: Incoming | None = None) -> None:
        """An image cannot be masked here: the caller answers for it."""
        async with self._turns[room]:
            deadline = time.monotonic() + REPLY_PATIENCE_SECONDS
            await self._persist(room, lambda channel: channel.send_image(room, image, media_type, cause), deadline)

    async def _persist(self, room: Room, step: Callable[[Channel], Awaitable[T]], deadline: float) -> T:
        for failures in itertools.count():
            try:
                if room.platform not in self._links.health:
                    raise ChannelError(f"{room.platform} is switched off")
                if (channel := self._links.channels.get(room.platform)) is None:
                    raise TryAgainError(f"{room.platform} is not connected")
                return await step(channel)
            except PASSING_FAULTS as error:
                self._links.note_sending(room.platform, error)
                if time.monotonic() + (pause := pause_after(error, failures)) > deadline:
                    raise TryAgainError(describe(error), pause) from None
                await asyncio.sleep(pause)
            except ChannelError as error:
                self._links.note_sending(room.platform, error)
                raise
        raise AssertionError
