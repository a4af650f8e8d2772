"""A streamed answer to a paired browser, which ends when the pairing does."""

import asyncio
from collections.abc import Callable

from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

# Another process may revoke, so the database is asked. Nothing is sent without asking; this only closes a quiet stream.
CHECK_SECONDS = 0.5


class Revocable(Response):
    def __init__(self, answer: Response, is_paired: Callable[[], bool]) -> None:
        self._answer, self._is_paired = answer, is_paired

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_if_paired(message: Message) -> None:
            if not message.get("body") or self._is_paired():
                await send(message)

        answering = asyncio.create_task(self._answer(scope, receive, send_if_paired))
        try:
            await asyncio.wait([answering], timeout=CHECK_SECONDS)
            while not answering.done() and self._is_paired():
                await asyncio.wait([answering], timeout=CHECK_SECONDS)
        finally:
            answering.cancel()
            await asyncio.wait([answering])
        if answering.cancelled():
            await send({"type": "http.response.body", "body": b""})
        else:
            answering.result()
