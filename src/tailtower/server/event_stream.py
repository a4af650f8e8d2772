"""Updates, and the steps of long work, as server-sent events."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from typing import Any

import msgspec
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from tailtower.model.errors import TailtowerError
from tailtower.model.updates import Numbered
from tailtower.privacy.door import Door, DoorShutError, shown_updates


class EventStream(StreamingResponse):
    """`source` is what the messages are made from. It is closed when the asker leaves."""

    media_type = "text/event-stream"

    def __init__(self, messages: AsyncIterator[bytes], source: AsyncGenerator[Any, None]) -> None:
        self._source = source
        super().__init__(messages, headers={"X-Accel-Buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with contextlib.aclosing(self._source):
            await super().__call__(scope, receive, send)


def update_stream(updates: AsyncGenerator[Numbered, None], door: Callable[[], Door]) -> EventStream:
    shown = shown_updates(updates, door)

    async def messages() -> AsyncIterator[bytes]:
        with contextlib.suppress(DoorShutError):
            async for update_id, update in shown:
                yield b"id: %b\ndata: %b\n\n" % (update_id.encode(), msgspec.json.encode(update))
                await asyncio.sleep(0)  # In a burst, others get their turn, and a closed connection is noticed.

    return EventStream(messages(), shown)


def step_stream(steps: AsyncGenerator[object, None], door: Callable[[], Door]) -> EventStream:
    async def messages() -> AsyncIterator[bytes]:
        with contextlib.suppress(TailtowerError):  # The asker sees that the last step never came.
            async for step in steps:
                yield b"data: %b\n\n" % msgspec.json.encode(door().show(step))

    return EventStream(messages(), steps)
