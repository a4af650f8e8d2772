"""What the platforms' clients share: credentials, JSON bodies, and a WebSocket that notices silence."""

import json
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from typing import Any, TypeVar

import msgspec
from aiohttp import BytesPayload, ClientResponse, ClientSession, ClientWebSocketResponse, ClientWSTimeout, WSMsgType
from yarl import URL

from tailtower.chat.channel import ChannelError, TryAgainError
from tailtower.config.schema import Chat
from tailtower.model.errors import OwnWords
from tailtower.model.json_text import parse

Json = dict[str, Any]
T = TypeVar("T")
# What a frame of an unforeseen shape raises. msgspec's errors are ValueErrors.
_MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
logger = logging.getLogger(__name__)


def required(platform: str, settings: Chat, *names: str) -> list[str]:
    values = [(getattr(settings, name) or "").strip() for name in names]
    if missing := [f"chat.{platform}.{name}" for name, value in zip(names, values, strict=True) if not value]:
        raise ChannelError(OwnWords(f"{' and '.join(missing)} {'is' if len(missing) == 1 else 'are'} not set"))
    return values


def json_body(body: Json) -> BytesPayload:
    """As UTF-8: limits are in bytes, and an escaped Chinese character would take six."""
    return BytesPayload(json_text(body).encode(), content_type="application/json; charset=utf-8")


def json_text(value: object) -> str:
    """For a field that holds JSON as a string."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def nested_size(text: str) -> int:
    """The bytes that it takes within such a field."""
    return len(json_text(json_text(text)).encode())


def decoded(data: bytes | str | msgspec.Raw, kind: type[T], strict: bool = True) -> T:
    """Anyone who can write to the bot can send half a character, which must not hold up the others' messages."""
    return parse(msgspec.json.Decoder(kind, strict=strict), data)


@contextmanager
def passing_over(platform: str) -> Iterator[None]:
    """Around the reading of one frame, so that a bad one costs only itself."""
    try:
        yield
    except _MISSHAPEN as error:
        logger.warning("%s: a frame could not be read (%s)", OwnWords(platform), OwnWords(type(error).__name__))


async def json_of(response: ClientResponse) -> Json | None:
    try:
        return decoded(await response.read(), Json)
    except (ValueError, RecursionError):
        return None


def open_socket(
    http: ClientSession, url: URL, silence_seconds: float
) -> AbstractAsyncContextManager[ClientWebSocketResponse]:
    """It pings after two thirds of that much quiet, and gives up after the rest."""
    # The proxy is picked by the scheme, and HTTPS_PROXY is meant for `wss` too.
    scheme = {"ws": "http", "wss": "https"}.get(url.scheme, url.scheme)
    return http.ws_connect(
        url.with_scheme(scheme), heartbeat=silence_seconds * 2 / 3, timeout=ClientWSTimeout(ws_close=0.5)
    )


async def frames(socket: ClientWebSocketResponse) -> AsyncIterator[bytes]:
    """Ends when the other side closes."""
    async for message in socket:
        if message.type is WSMsgType.ERROR:
            break
        yield message.data.encode() if message.type is WSMsgType.TEXT else message.data
    if error := socket.exception():
        raise TryAgainError("the connection went silent" if isinstance(error, TimeoutError) else "the connection broke")
