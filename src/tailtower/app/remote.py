"""A running server's sessions, over its HTTP API and masked at its level."""

import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from typing import TypeVar
from urllib.parse import quote

import aiohttp
import msgspec

from tailtower.app.feed import SILENT_SECONDS
from tailtower.app.running import Running, find_running
from tailtower.model.errors import NotFoundError, TailtowerError
from tailtower.model.session import EventPage, SessionList, SessionQuery
from tailtower.model.updates import Numbered, Update
from tailtower.server.access import COMMAND_AGENT, read_token
from tailtower.server.messages import Failure

T = TypeVar("T")
_UPDATE: msgspec.json.Decoder[Update] = msgspec.json.Decoder(Update)


class Remote:
    def __init__(self, running: Running, http: aiohttp.ClientSession) -> None:
        self.running: Running | None = running
        self._http = http

    async def query(self, query: SessionQuery) -> SessionList:
        return await self._get("/api/sessions", msgspec.structs.asdict(query), SessionList)

    async def events(self, ref: str, limit: int) -> EventPage:
        return await self._get(f"/api/sessions/{quote(ref, safe='')}/events", {"limit": limit}, EventPage)

    async def subscribe(self, refs: Sequence[str], after: str | None) -> AsyncGenerator[Numbered, None]:
        return self._updates(refs, after)

    async def _updates(self, refs: Sequence[str], after: str | None) -> AsyncGenerator[Numbered, None]:
        async with self._answer("/api/stream", [("session", ref) for ref in refs], after) as answer:
            rest = b""
            async for piece in answer.content.iter_any():
                *messages, rest = (rest + piece).split(b"\n\n")
                for message in messages:
                    number, _, data = message.removeprefix(b"id: ").partition(b"\ndata: ")
                    yield Numbered(number.decode(), _UPDATE.decode(data))

    async def _get(self, path: str, given: dict[str, object], kind: type[T]) -> T:
        parameters = [(name, str(value).lower()) for name, value in given.items() if value is not None]
        async with self._answer(path, parameters) as answer:
            return msgspec.json.decode(await answer.read(), type=kind)

    @contextlib.asynccontextmanager
    async def _answer(
        self, path: str, parameters: list[tuple[str, str]], after: str | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = {"Last-Event-ID": after} if after else {}
        try:
            async with self._http.get(path, params=parameters, headers=headers, allow_redirects=False) as answer:
                if answer.status != 200:
                    failure = msgspec.json.decode(await answer.read(), type=Failure)
                    raise (NotFoundError if answer.status == 404 else TailtowerError)(failure.error)
                yield answer
        except (aiohttp.ClientError, TimeoutError, msgspec.DecodeError) as error:
            raise TailtowerError(f"the server does not answer: {error}") from error


@contextlib.asynccontextmanager
async def to_server(port: int | None = None, headers: Mapping[str, str] = {}) -> AsyncIterator[Remote]:
    """To the newest of this user's servers, which is the only kind that may be sent the token."""
    running = find_running(port)
    if running is None:
        raise TailtowerError("no tailtower is running")
    async with aiohttp.ClientSession(
        running.address,
        headers={"Authorization": f"Bearer {read_token()}", "User-Agent": COMMAND_AGENT, **headers},
        timeout=aiohttp.ClientTimeout(sock_connect=SILENT_SECONDS, sock_read=SILENT_SECONDS),
    ) as http:
        yield Remote(running, http)
