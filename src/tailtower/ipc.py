"""The server's end of a line to the user's own programs: a Unix socket in a 0700 folder, or a named pipe on Windows.

Its secret has two halves. Anyone can take over a dead server's pipe, but only the user's own server knows the second.
The other end is in the hook's program, which can import nothing.
"""

import asyncio
import contextlib
import secrets
import socket
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import TypedDict

from tailtower.config.folders import private_dir, short_path

KNOCK_SECONDS = 10
LARGEST_REQUEST = 32 << 20
Talk = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


class Address(TypedDict):
    """`socket` is relative to the folder. A caller says `knock`, and must hear `reply`."""

    socket: str
    knock: str
    reply: str


@contextlib.asynccontextmanager
async def serving(folder: Path, name: str, talk: Talk) -> AsyncIterator[Address]:
    """`talk` gets each caller that knows the secret. The line is closed after it, and on leaving."""
    knock, reply, talks = secrets.token_hex(16), secrets.token_hex(16), set[asyncio.Task[None]]()

    async def greet(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, ValueError, RecursionError):
            said = await asyncio.wait_for(reader.readline(), KNOCK_SECONDS)
            if secrets.compare_digest(said, f"{knock}\n".encode()):
                writer.write(f"{reply}\n".encode())
                await talk(reader, writer)

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        talks.add(task := asyncio.create_task(greet(reader, writer)))
        task.add_done_callback(talks.discard)

    def protocol() -> asyncio.StreamReaderProtocol:
        return asyncio.StreamReaderProtocol(asyncio.StreamReader(LARGEST_REQUEST), accept)

    private_dir(folder)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(lambda: [task.cancel() for task in talks])
        loop = asyncio.get_running_loop()
        if sys.platform == "win32":
            address = rf"\\.\pipe\tailtower-{name}"
            assert isinstance(loop, asyncio.ProactorEventLoop)
            cleanup.callback((await loop.start_serving_pipe(protocol, address))[0].close)
        else:
            address = f"{name}.sock"
            cleanup.callback((folder / address).unlink, missing_ok=True)
            line = cleanup.enter_context(socket.socket(socket.AF_UNIX))
            with short_path(folder / address) as path:
                line.bind(path)
            cleanup.callback((await loop.create_unix_server(protocol, sock=line)).close)
        yield Address(socket=address, knock=knock, reply=reply)
