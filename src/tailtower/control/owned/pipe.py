"""JSON-RPC messages on a child's standard streams, one a line. Unlike the ACP library's own, it has a size limit."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

import msgspec

LARGEST_MESSAGE = 8 << 20
# Up to here, a message that is too large is still read for its id, so that whoever waits for it gets an error.
LONGEST_LINE = 64 << 20
TOO_LARGE = f"a message of more than {LARGEST_MESSAGE >> 20} MiB"
_INVALID_REQUEST = -32600


class _Envelope(msgspec.Struct):
    id: int | str | None = None
    method: str | None = None


class Pipe:
    """`on_excess` hears of each message that was passed over. After a line that is too long, `flooded` is set."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, on_excess: Callable[[], None]
    ) -> None:
        self._reader, self._writer, self._on_excess = reader, writer, on_excess
        self.flooded = False

    async def send(self, message: dict[str, Any]) -> None:
        self._writer.write(json.dumps(message).encode() + b"\n")
        await self._writer.drain()

    async def receive(self) -> dict[str, Any] | None:
        while line := await self._line():
            try:
                message = await self._refuse(line) if len(line) > LARGEST_MESSAGE else json.loads(line)
            except (ValueError, RecursionError):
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
        envelope = msgspec.json.decode(line, type=_Envelope)
        error = {"jsonrpc": "2.0", "id": envelope.id, "error": {"code": _INVALID_REQUEST, "message": TOO_LARGE}}
        if envelope.method is None:
            return error
        if envelope.id is not None:
            await self.send(error)
        return None
