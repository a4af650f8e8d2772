"""JSON-RPC messages on a child's standard streams, one a line. Unlike the ACP library's own, it has a size limit."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

import msgspec

from tailtower.sources.parsing import parse

LARGEST_MESSAGE = 8 << 20
# Up to here, a message that is too large is still read for its id, so that whoever waits for it gets an error.
LONGEST_LINE = 64 << 20
TOO_LARGE = f"a message of more than {LARGEST_MESSAGE >> 20} MiB"
_LAST_WORDS = 2000
_LAST_OUTPUT_SECONDS = 0.5
_INVALID_REQUEST = -32600
_ANY = msgspec.json.Decoder()


class _Envelope(msgspec.Struct):
    id: int | str | None = None
    method: str | None = None


class Streams(asyncio.subprocess.SubprocessStreamProtocol):
    """It ends with the child, even if a process that the child started still holds a pipe open."""

    def __init__(self) -> None:
        super().__init__(LONGEST_LINE, asyncio.get_running_loop())
        self.exited = asyncio.Event()
        self._errors = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._close = transport.close

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        if fd == 2 and isinstance(data, bytes):
            self._errors = (self._errors + data)[-_LAST_WORDS:]
        else:
            super().pipe_data_received(fd, data)

    def process_exited(self) -> None:
        super().process_exited()
        self.exited.set()
        asyncio.get_running_loop().call_later(_LAST_OUTPUT_SECONDS, self._close)

    def last_words(self) -> str:
        """Whole lines only: a key that is cut would escape masking."""
        lines = self._errors.decode(errors="replace").splitlines()[len(self._errors) == _LAST_WORDS :]
        return " ".join(lines[-3:])


class Pipe:
    """`on_excess` hears of each message that was passed over. After a line that is too long, `flooded` is set."""

    def __init__(self, streams: Streams, on_excess: Callable[[], None]) -> None:
        assert streams.stdout is not None
        assert streams.stdin is not None
        self._reader, self._writer, self._on_excess = streams.stdout, streams.stdin, on_excess
        self.flooded = False

    async def send(self, message: dict[str, Any]) -> None:
        self._writer.write(json.dumps(message).encode() + b"\n")
        await self._writer.drain()

    async def receive(self) -> dict[str, Any] | None:
        while line := await self._line():
            try:
                message = await self._refuse(line) if len(line) > LARGEST_MESSAGE else parse(_ANY, line)
            except (msgspec.DecodeError, RecursionError):
                continue  # Some agents print a banner.
            if isinstance(message, dict):
                return message
        return None

    async def close(self) -> None:
        self._writer.close()

    async def _line(self) -> bytes:
        try:
            return await self._reader.readline()
        except ValueError:
            self.flooded = True
            return b""

    async def _refuse(self, line: bytes) -> dict[str, Any] | None:
        self._on_excess()
        envelope = parse(msgspec.json.Decoder(_Envelope), line)
        error = {"jsonrpc": "2.0", "id": envelope.id, "error": {"code": _INVALID_REQUEST, "message": TOO_LARGE}}
        if envelope.method is None:
            return error
        if envelope.id is not None:
            await self.send(error)
        return None
