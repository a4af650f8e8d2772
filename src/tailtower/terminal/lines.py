"""Where `top` gets its sessions: from a server's private line, or else from a tower of its own."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from typing import TypeVar

import msgspec

from tailtower.app.feed import GONE, SILENT_SECONDS, Line
from tailtower.app.line_cards import PATIENCE_SECONDS, Card, cards, decode_answer
from tailtower.app.running import Running
from tailtower.model.asks import Ask, AskEvents, AskList, AskUpdates
from tailtower.model.errors import TailtowerError
from tailtower.model.session import EventPage, SessionList, SessionQuery
from tailtower.model.text import PrivacyLevel
from tailtower.model.updates import Numbered

LARGEST_ANSWER = 1 << 30
T = TypeVar("T")
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class ServerLine:
    def __init__(self, card: Card, level: PrivacyLevel) -> None:
        options = {"demo": "on" if card.demo else "off"}
        self.running: Running | None = Running(pid=card.pid, port=card.port, options=options, started=card.started)
        self._card, self._level = card, level

    async def answers(self) -> bool:
        with contextlib.suppress(TailtowerError):
            async with self._greeted(PATIENCE_SECONDS):
                return True
        return False

    async def query(self, query: SessionQuery) -> SessionList:
        return await self._ask(AskList(query), SessionList)

    async def events(self, ref: str, limit: int) -> EventPage:
        return await self._ask(AskEvents(ref, limit), EventPage)

    async def subscribe(self, refs: Sequence[str], after: str | None) -> AsyncGenerator[Numbered, None]:
        return self._hear(AskUpdates(list(refs), after), Numbered)

    async def _ask(self, question: Ask, kind: type[T]) -> T:
        async with contextlib.aclosing(self._hear(question, kind)) as answers:
            return await anext(answers)

    async def _hear(self, question: Ask, kind: type[T]) -> AsyncGenerator[T, None]:
        async with self._greeted(SILENT_SECONDS) as (reader, writer):
            writer.write(msgspec.json.encode((self._level, question)) + b"\n")
            while True:
                async with asyncio.timeout(SILENT_SECONDS):
                    said = await reader.readuntil()
                yield decode_answer(said, kind)

    @contextlib.asynccontextmanager
    async def _greeted(self, patience: float) -> AsyncIterator[Streams]:
        try:
            with self._card.address() as address:
                reader, writer = await _open(address)
            with contextlib.closing(writer):
                writer.write(f"{self._card.knock}\n".encode())
                if await asyncio.wait_for(reader.readline(), patience) != f"{self._card.reply}\n".encode():
                    raise ConnectionError
                yield reader, writer
        except (OSError, EOFError, ValueError) as error:
            raise TailtowerError(GONE) from error


async def find_server(level: PrivacyLevel, port: int | None) -> ServerLine | None:
    for card in cards(port):
        if await (line := ServerLine(card, level)).answers():
            return line
    return None


@contextlib.asynccontextmanager
async def best_line(level: PrivacyLevel, port: int | None) -> AsyncIterator[Line]:
    """A server knows its own agents' requests at first hand, so one is used whenever there is one."""
    if line := await find_server(level, port):
        yield line
    elif port:
        raise TailtowerError(f"no tailtower is running on port {port}")
    else:
        from tailtower.terminal.own_tower import own_tower

        async with own_tower(level, lambda: find_server(level, None)) as own:
            yield own


async def _open(address: str) -> Streams:
    if sys.platform != "win32":
        return await asyncio.open_unix_connection(address, limit=LARGEST_ANSWER)
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(LARGEST_ANSWER)
    assert isinstance(loop, asyncio.ProactorEventLoop)
    transport, protocol = await loop.create_pipe_connection(lambda: asyncio.StreamReaderProtocol(reader), address)
    return reader, asyncio.StreamWriter(transport, protocol, reader, loop)
