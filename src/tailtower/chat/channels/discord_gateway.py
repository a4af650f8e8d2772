"""Holds a session of Discord's gateway, and resumes it, so that what came meanwhile is delivered."""

import asyncio
import contextlib
import random
import sys
from collections.abc import Awaitable, Callable
from enum import IntEnum
from typing import Any

from aiohttp import ClientSession, ClientWebSocketResponse
from yarl import URL

from tailtower.chat.channel import ChannelError, TryAgainError
from tailtower.chat.channels.wire import Json, decoded, frames, open_socket, passing_over
from tailtower.model.errors import OwnWords

MESSAGES = 1 << 9 | 1 << 12
MESSAGE_CONTENT = 1 << 15
# Closing with 1000 or 1001 would end the session.
TO_BE_RESUMED = 4000
SESSION_OVER = (4007, 4009)
INTENT_NOT_GRANTED = 4014
FINAL = (4004, 4010, 4011, 4012, 4013, 4014)


class Op(IntEnum):
    DISPATCH = 0
    HEARTBEAT = 1
    IDENTIFY = 2
    RESUME = 6
    RECONNECT = 7
    INVALID_SESSION = 9
    HELLO = 10
    HEARTBEAT_ACK = 11


class Gateway:
    def __init__(self, http: ClientSession, token: str, locate: Callable[[], Awaitable[str]]) -> None:
        self._http, self._token, self._locate = http, token, locate
        self._intents, self._answered = MESSAGES | MESSAGE_CONTENT, True
        self._session: str | None = None
        self._sequence: int | None = None
        self._resume_url: str | None = None
        self._final: int | None = None

    async def hold(self, take: Callable[[str, Json], None], silence_seconds: float) -> None:
        """One connection. `take` is given each event's name and data."""
        if self._final:  # Discord resets the token of a bot that keeps trying.
            raise ChannelError(OwnWords(f"Discord closed the connection for good, with code {self._final}"))
        url, self._resume_url = (self._session and self._resume_url) or await self._locate(), None
        async with open_socket(self._http, URL(url).update_query(v=10, encoding="json"), silence_seconds) as socket:
            self._resume_url = url
            try:
                await self._read(socket, take)
            finally:
                await socket.close(code=TO_BE_RESUMED)
        if socket.close_code in SESSION_OVER:
            self._session = None
        elif socket.close_code == INTENT_NOT_GRANTED and self._intents & MESSAGE_CONTENT:
            self._intents = MESSAGES  # Direct messages, and those that mention the bot, have their text anyway.
        elif socket.close_code in FINAL:
            self._final = socket.close_code

    async def _read(self, socket: ClientWebSocketResponse, take: Callable[[str, Json], None]) -> None:
        self._answered = True
        with contextlib.ExitStack() as beating:
            async for frame in frames(socket):
                with passing_over("discord"):
                    event = decoded(frame, Json)
                    data: Any = event.get("d")
                    match event.get("op"):
                        case Op.HELLO:
                            await socket.send_json(self._greeting())
                            beat = self._beat(socket, data["heartbeat_interval"] / 1000)
                            beating.callback(asyncio.create_task(beat).cancel)
                        case Op.HEARTBEAT:
                            await socket.send_json({"op": Op.HEARTBEAT, "d": self._sequence})
                        case Op.HEARTBEAT_ACK:
                            self._answered = True
                        case Op.RECONNECT:
                            return
                        case Op.INVALID_SESSION:
                            self._session = self._session if data else None
                            raise TryAgainError("Discord ended the session", 1)
                        case Op.DISPATCH:
                            self._sequence = event.get("s") or self._sequence
                            if event["t"] == "READY":
                                self._session, self._resume_url = data.get("session_id"), data.get("resume_gateway_url")
                            take(event["t"], data or {})

    def _greeting(self) -> Json:
        if self._session:
            return {"op": Op.RESUME, "d": {"token": self._token, "session_id": self._session, "seq": self._sequence}}
        self._sequence, client = None, {"os": sys.platform, "browser": "tailtower", "device": "tailtower"}
        return {"op": Op.IDENTIFY, "d": {"token": self._token, "intents": self._intents, "properties": client}}

    async def _beat(self, socket: ClientWebSocketResponse, seconds: float) -> None:
        """A proxy in between may answer pings for a gateway that is gone."""
        await asyncio.sleep(seconds * random.random())
        with contextlib.suppress(ConnectionError):
            while self._answered:
                self._answered = False
                await socket.send_json({"op": Op.HEARTBEAT, "d": self._sequence})
                await asyncio.sleep(seconds)
            await socket.close(code=TO_BE_RESUMED)
