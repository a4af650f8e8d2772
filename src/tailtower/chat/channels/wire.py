"""What the platforms' clients share: credentials, JSON bodies, and a WebSocket that notices silence."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from typing import Any

import msgspec
from aiohttp import BytesPayload, ClientResponse, ClientSession, ClientWebSocketResponse, ClientWSTimeout, WSMsgType
from yarl import URL

from tailtower.chat.channel import ChannelError, TryAgainError
from tailtower.config.schema import Chat

Json = dict[str, Any]
HEARTBEAT_SECONDS = 20.0
"""After this much quiet a ping is sent, and the link is given up if half as long passes with no answer."""


def required(platform: str, settings: Chat, *names: str) -> list[str]:
    values = [(getattr(settings, name) or "").strip() for name in names]
    if missing := [f"chat.{platform}.{name}" for name, value in zip(names, values, strict=True) if not value]:
        raise ChannelError(f"{' and '.join(missing)} {'is' if len(missing) == 1 else 'are'} not set")
    return values


def json_body(body: Json) -> BytesPayload:
    """As UTF-8: limits are in bytes, and an escaped Chinese character would take six."""
    return BytesPayload(msgspec.json.encode(body), content_type="application/json; charset=utf-8")


async def json_of(response: ClientResponse) -> Json | None:
    try:
        return msgspec.json.decode(await response.read(), type=Json)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None


def open_socket(http: ClientSession, url: URL) -> AbstractAsyncContextManager[ClientWebSocketResponse]:
    # aiohttp picks the proxy by the scheme, and would pass over HTTPS_PROXY for `wss`.
    scheme = {"ws": "http", "wss": "https"}.get(url.scheme, url.scheme)
    return http.ws_connect(url.with_scheme(scheme), heartbeat=HEARTBEAT_SECONDS, timeout=ClientWSTimeout(ws_close=0.5))


async def frames(socket: ClientWebSocketResponse) -> AsyncIterator[bytes]:
    """Ends when the other side closes."""
    async for message in socket:
        if message.type is WSMsgType.ERROR:
            break
        yield message.data.encode() if message.type is WSMsgType.TEXT else message.data
    if error := socket.exception():
        raise TryAgainError("the connection went silent" if isinstance(error, TimeoutError) else "the connection broke")
