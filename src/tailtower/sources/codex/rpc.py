"""JSON-RPC with Codex's daemon, for steering."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from websockets.asyncio.client import ClientConnection, unix_connect
from websockets.exceptions import WebSocketException

from tailtower.model.errors import TailtowerError
from tailtower.sources.codex.daemon import CLIENT, TIMEOUT_SECONDS, open_line

ANSWER_SECONDS = 10
# A turn comes whole, with the output of all its commands.
LARGEST_ANSWER = 128 << 20
T = TypeVar("T")


class NoAnswerError(TailtowerError):
    """The daemon may have done as it was asked."""

    def __init__(self) -> None:
        super().__init__("Codex's daemon does not answer")


class _Error(msgspec.Struct):
    message: str = ""


class Message(msgspec.Struct):
    """The daemon's requests have ids of their own, which overlap ours."""

    id: int | str | None = None
    method: str | None = None
    params: Any = None
    result: msgspec.Raw = msgspec.Raw(b"null")
    error: _Error | None = None


class Rpc:
    def __init__(self, line: ClientConnection) -> None:
        self.heard: asyncio.Queue[Message | None] = asyncio.Queue()
        """Requests and notifications in order, and None at the end."""
        self._line, self._numbers = line, count()
        self._awaited: dict[int | str | None, asyncio.Future[Message | None]] = {}

    async def call(self, method: str, kind: type[T], **parameters: Any) -> T:
        number = next(self._numbers)
        future = self._awaited[number] = asyncio.get_running_loop().create_future()
        try:
            await self.write(id=number, method=method, params=parameters)
            answer = await asyncio.wait_for(future, ANSWER_SECONDS)
        except TimeoutError:
            answer = None
        finally:
            del self._awaited[number]
        if answer is None:
            raise NoAnswerError
        if answer.error:
            raise TailtowerError(f"Codex's daemon refused {method}: {answer.error.message[:300]}")
        try:
            return msgspec.json.decode(answer.result, type=kind)
        except ValueError:
            raise TailtowerError(f"this release of Codex answers {method} in an unknown form") from None

    async def write(self, **message: Any) -> None:
        try:
            await asyncio.wait_for(self._line.send(msgspec.json.encode(message), text=True), ANSWER_SECONDS)
        except (WebSocketException, OSError):
            raise NoAnswerError from None

    async def read(self) -> None:
        with contextlib.suppress(WebSocketException, ValueError, RecursionError):
            async for data in self._line:
                message = msgspec.json.decode(data, type=Message)
                if message.method:
                    self.heard.put_nowait(message)
                else:
                    self._settle(message.id, message)
        self.heard.put_nowait(None)
        for number in self._awaited:
            self._settle(number, None)

    def _settle(self, number: int | str | None, answer: Message | None) -> None:
        if (future := self._awaited.get(number)) and not future.done():
            future.set_result(answer)


@contextlib.asynccontextmanager
async def connected(link: Path) -> AsyncIterator[Rpc]:
    try:
        if (socket := await asyncio.to_thread(open_line, link)) is None:
            raise TailtowerError(f"the socket at {link} is not this user's")
        line = await unix_connect(
            sock=socket,
            compression=None,
            ping_interval=None,
            open_timeout=TIMEOUT_SECONDS,
            close_timeout=TIMEOUT_SECONDS,
            max_size=LARGEST_ANSWER,
        )
    except (OSError, WebSocketException) as error:
        raise TailtowerError(f"Codex's daemon cannot be reached: {error}") from None
    rpc = Rpc(line)
    reading = asyncio.create_task(rpc.read())
    try:
        await rpc.call("initialize", object, clientInfo=CLIENT, capabilities={"experimentalApi": True})
        await rpc.write(method="initialized")
        yield rpc
    finally:
        reading.cancel()
        await line.close()
