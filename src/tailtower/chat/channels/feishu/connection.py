"""Feishu's long connection: its pings, and each event joined and acknowledged."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
from aiohttp import ClientSession, ClientWebSocketResponse, WSServerHandshakeError
from yarl import URL

from tailtower.chat.channel import ChannelError, TryAgainError
from tailtower.chat.channels.feishu.frames import Frame, Joiner
from tailtower.chat.channels.wire import Json, frames, open_socket, passing_over
from tailtower.model.errors import OwnWords

TOO_MANY_CONNECTIONS = "1000040350"
UNANSWERED_PINGS = 2
SHORTEST_INTERVAL, LONGEST_INTERVAL = 1.0, 3600.0


class Connection:
    """`take` gets each event's JSON, and must return at once: an event not acknowledged in 3 s is sent again."""

    def __init__(self, url: URL, config: Json, take: Callable[[bytes], None]) -> None:
        self._url, self._take, self._joiner = url, take, Joiner()
        self._interval, self._changed = 120.0, asyncio.Event()
        self._unanswered: int | None = None
        """Pings since the last pong. None until there has been one."""
        self._configure(config)

    async def hold(self, http: ClientSession, silence_seconds: float, connected: Callable[[], None]) -> None:
        try:
            async with open_socket(http, self._url, silence_seconds) as socket:
                connected()
                tasks = [asyncio.create_task(work) for work in (self._read(socket), self._ping(socket))]
                try:
                    await next(asyncio.as_completed(tasks))
                finally:
                    for task in tasks:
                        task.cancel()
                    await asyncio.gather(*tasks, return_exceptions=True)
        except WSServerHandshakeError as error:
            raise _refusal(error) from None

    async def _ping(self, socket: ClientWebSocketResponse) -> None:
        """A gateway in front can go on answering WebSocket pings when the service behind it is gone."""
        ping = Frame.ping(int(self._url.query.get("service_id", 0))).encode()
        while (self._unanswered or 0) < UNANSWERED_PINGS:
            if self._unanswered is not None:
                self._unanswered += 1
            await socket.send_bytes(ping)
            await self._pause()
        raise TryAgainError("the connection went silent")

    async def _pause(self) -> None:
        """It starts anew when a pong changes the interval."""
        with suppress(TimeoutError):
            while True:
                self._changed.clear()
                async with asyncio.timeout(self._interval):
                    await self._changed.wait()

    async def _read(self, socket: ClientWebSocketResponse) -> None:
        async for data in frames(socket):
            with passing_over("feishu"):
                if acknowledgement := self._handle(Frame.decode(data)):
                    await socket.send_bytes(acknowledgement.encode())

    def _handle(self, frame: Frame) -> Frame | None:
        if frame.headers.get("type") == "pong":
            self._unanswered = 0
            with suppress(msgspec.DecodeError):
                self._configure(msgspec.json.decode(frame.payload, type=Json))
        if not frame.is_data or (event := self._joiner.whole(frame)) is None:
            return None
        began = time.monotonic()
        with passing_over("feishu"):
            self._take(event)
        spent = str(round((time.monotonic() - began) * 1000))
        return Frame(frame.fields, {**frame.headers, "biz_rt": spent}, b'{"code": 200}')

    def _configure(self, config: Json) -> None:
        if isinstance(seconds := config.get("PingInterval"), int | float) and seconds > 0:
            self._interval = min(max(seconds, SHORTEST_INTERVAL), LONGEST_INTERVAL)
            self._changed.set()


def _refusal(error: WSServerHandshakeError) -> ChannelError:
    headers = error.headers
    status = (headers and headers.get("handshake-status")) or f"HTTP {error.status}"
    if headers and headers.get("handshake-autherrcode") == TOO_MANY_CONNECTIONS:
        return ChannelError(OwnWords(f"this Feishu app has too many connections ({TOO_MANY_CONNECTIONS})"))
    return (ChannelError if status == "403" else TryAgainError)(OwnWords(f"Feishu refused the connection ({status})"))
