"""Updates as server-sent events."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Callable

import msgspec
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from tailtower.model.updates import Numbered, Reset
from tailtower.privacy.door import Door, DoorShutError


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, updates: AsyncGenerator[Numbered, None], door: Callable[[], Door]) -> None:
        super().__init__(_messages(updates, door), headers={"X-Accel-Buffering": "no"})
        self._updates = updates

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with contextlib.aclosing(self._updates):
            await super().__call__(scope, receive, send)


async def _messages(updates: AsyncGenerator[Numbered, None], current_door: Callable[[], Door]) -> AsyncIterator[bytes]:
    door = current_door()
    with contextlib.suppress(DoorShutError):
        async for update_id, update in updates:
            previous, door = door, current_door()
            # After a change of rules, what the page already shows must be masked anew.
            for shown in (update,) if door is previous else (update, Reset()):
                yield b"id: %b\ndata: %b\n\n" % (update_id.encode(), msgspec.json.encode(door.show(shown)))
            await asyncio.sleep(0)  # In a burst, others get their turn, and a closed connection is noticed.
