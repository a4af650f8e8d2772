"""Runs cc-connect: as the gateway, and as `cc-connect send`."""

import asyncio
import contextlib
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import IO

from tailtower.chat.channel import ChannelError, TryAgainError
from tailtower.chat.channels.bridge.projects import ITS_DATA, bridge_dir
from tailtower.config.folders import private_dir, write_private
from tailtower.config.programs import program_path, startable
from tailtower.model.errors import Quoting
from tailtower.model.plain import MASK, plain_line
from tailtower.processes.births import birth
from tailtower.processes.ending import end_tree

START_SECONDS = 2
END_SECONDS = 2
COMMAND_SECONDS = 60
LAST_BYTES = 4000
LAST_WORDS = 300
_ADDRESS = re.compile(r"(\w+://)(?:[^\s/]*@)?([\w.:-]+)[^\s\"\\]*")


def find_program() -> str:
    if found := program_path("cc-connect"):
        return found
    raise ChannelError("cc-connect is not on PATH: install it from github.com/chenhg5/cc-connect")


async def run_gateway(
    config: str, variables: Mapping[str, str], secrets: Iterable[str], up: Callable[[], None]
) -> None:
    """Until it exits, or this is cancelled. Only it gets `variables`, and what it said is told without `secrets`."""
    folder = private_dir(bridge_dir())
    settings, record, its_socket = folder / "running.toml", folder / "process", folder / ITS_DATA / "run" / "api.sock"
    await _end(record)  # A server that was killed has left its own.
    its_socket.unlink(missing_ok=True)
    # Not a pipe: once this server is gone, a write to it would end cc-connect before it could tell the chat so.
    with tempfile.TemporaryFile(dir=folder) as output:
        write_private(settings, config.encode(), durable=False)
        process = await asyncio.create_subprocess_exec(
            *startable((find_program(), "--config", str(settings))),
            cwd=folder,
            env={**_environment(), **variables},
            stdin=DEVNULL,
            stdout=output,
            stderr=STDOUT,
            start_new_session=True,
        )
        try:
            if (born := birth(process.pid)) is not None:
                write_private(record, f"{process.pid} {born}".encode(), durable=False)
            for _ in range(START_SECONDS * 20):
                if its_socket.exists() or process.returncode is not None:
                    break
                await asyncio.sleep(0.05)
            if process.returncode is None:
                up()
            exited = f"cc-connect exited with {await process.wait()}"
            raise TryAgainError(Quoting(f"{exited}: {_last_words(output, secrets)}", exited))
        finally:
            await _end(record)
            await process.wait()
            settings.unlink(missing_ok=True)


async def run_command(*arguments: str, given: str = "") -> tuple[bool, str]:
    """Whether it succeeded, and what it printed, which may hold a secret."""
    process = await asyncio.create_subprocess_exec(
        *startable((find_program(), *arguments)),
        cwd=private_dir(bridge_dir()),
        env=_environment(),
        stdin=PIPE,
        stdout=PIPE,
        stderr=STDOUT,
    )
    try:
        printed, _ = await asyncio.wait_for(process.communicate(given.encode()), COMMAND_SECONDS)
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    return process.returncode == 0, printed.decode(errors="replace")


def _environment() -> dict[str, str]:
    """Its options may name any other variable, as `${NAME}`."""
    return {name: value for name, value in os.environ.items() if not name.upper().startswith("TAILTOWER_")}


async def _end(record: Path) -> None:
    """With its descendants: npm's command is a wrapper around the program."""
    with contextlib.suppress(OSError, ValueError):
        pid, born = (await asyncio.to_thread(record.read_bytes)).split()
        await end_tree(int(pid), float(born), END_SECONDS)
    await asyncio.to_thread(record.unlink, missing_ok=True)


def _last_words(output: IO[bytes], secrets: Iterable[str]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - LAST_BYTES))
    lines = output.read().decode(errors="replace").strip().split("\n")
    said = next((line for line in lines if "error" in line.lower()), lines[-1])
    for secret in secrets:
        said = said.replace(secret, MASK * 8)
    return plain_line(_ADDRESS.sub(r"\1\2", said.rpartition("msg=")[2]))[:LAST_WORDS] or "it said nothing"
