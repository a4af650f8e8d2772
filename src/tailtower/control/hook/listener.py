"""The server's end of the hook's line: a Unix socket in a 0700 folder, or a named pipe on Windows.

A file beside the hook's program names it, with a secret in two halves. Anyone can take over a dead server's pipe, but
only the user's own server knows the second half.
"""

import asyncio
import contextlib
import os
import secrets
import socket
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from pathlib import Path

import msgspec

from tailtower.config.folders import private_dir, write_private
from tailtower.control.hook.entry import ADDRESS_SUFFIX, GREETING_SECONDS
from tailtower.control.hook.place import hook_dir, is_installed, write_program
from tailtower.sources import processes
from tailtower.sources.recipes.hook import Exemptions

LARGEST_REQUEST = 32 << 20
# macOS allows the fewest bytes.
LONGEST_SOCKET_PATH = 103
Talk = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


@contextlib.asynccontextmanager
async def listening(talk: Talk, exemptions: Mapping[str, Exemptions]) -> AsyncIterator[None]:
    """`talk` gets each hook that knows the secret. The line is closed after it, and on leaving."""
    folder, name = private_dir(hook_dir()), f"{os.getpid()}-{secrets.token_hex(4)}"
    knock, reply, talks = secrets.token_hex(16), secrets.token_hex(16), set[asyncio.Task[None]]()

    async def greet(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, ValueError, RecursionError):
            said = await asyncio.wait_for(reader.readline(), GREETING_SECONDS * 5)
            if secrets.compare_digest(said, f"{knock}\n".encode()):
                writer.write(f"{reply}\n".encode())
                await talk(reader, writer)

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        talks.add(task := asyncio.create_task(greet(reader, writer)))
        task.add_done_callback(talks.discard)

    def protocol() -> asyncio.StreamReaderProtocol:
        return asyncio.StreamReaderProtocol(asyncio.StreamReader(LARGEST_REQUEST), accept)

    _tidy(folder)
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
            _bind(line, folder / address)
            cleanup.callback((await loop.create_unix_server(protocol, sock=line)).close)
        card = folder / f"{name}{ADDRESS_SUFFIX}"
        cleanup.callback(card.unlink, missing_ok=True)
        write_private(
            card, msgspec.json.encode({"socket": address, "knock": knock, "reply": reply, "exemptions": exemptions})
        )
        yield


def _bind(line: socket.socket, path: Path) -> None:
    if len(os.fsencode(path)) <= LONGEST_SOCKET_PATH:
        line.bind(str(path))
        return
    import tempfile

    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # TMPDIR may be long too.
        os.symlink(path.parent, link := os.path.join(short, "to"))
        line.bind(os.path.join(link, path.name))


def _tidy(folder: Path) -> None:
    """Removes what killed servers left, and brings an installed program up to this release."""
    for path in folder.glob("[0-9]*-*"):
        pid = path.name.partition("-")[0]
        if pid.isdecimal() and processes.start_time(int(pid)) is None:
            path.unlink(missing_ok=True)
    if is_installed():
        write_program()
