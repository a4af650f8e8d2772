"""Updates as server-sent events."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Callable

import msgspec
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from tailtower.model.errors import TailtowerError
from tailtower.model.updates import Numbered
from tailtower.privacy.door import Door, DoorShutError, shown_updates


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, updates: AsyncGenerator[Numbered, None], door: Callable[[], Door]) -> None:
        self._updates = shown_updates(updates, door)
        super().__init__(_messages(self._updates), headers={"X-Accel-Buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with contextlib.aclosing(self._updates):
            await super().__call__(scope, receive, send)


class StepStream(StreamingResponse):
    """The steps of one piece of work, which ends when the asker leaves."""

    media_type = "text/event-stream"

    def __init__(self, steps: AsyncGenerator[object, None], door: Callable[[], Door]) -> None:
        self._steps, self._door = steps, door
        super().__init__(self._messages(), headers={"X-Accel-Buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with contextlib.aclosing(self._steps):
            await super().__call__(scope, receive, send)

    async def _messages(self) -> AsyncIterator[bytes]:
        with contextlib.suppress(TailtowerError):  # The asker sees that the last step never came.
            async for step in self._steps:
                yield b"data: %b\n\n" % msgspec.json.encode(self._door().show(step))


async def _messages(updates: AsyncGenerator[Numbered, None]) -> AsyncIterator[bytes]:
    with contextlib.suppress(DoorShutError):
        async for update_id, update in updates:
            yield b"id: %b\ndata: %b\n\n" % (update_id.encode(), msgspec.json.encode(update))
            await asyncio.sleep(0)  # In a burst, others get their turn, and a closed connection is noticed.
