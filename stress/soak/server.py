"""A real `tailtower serve` with a scratch home, started again whenever it is killed."""

import asyncio
import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import aiohttp
import psutil

from stress.soak.report import Report
from tests.support.server import free_port

UNREACHABLE = (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError, TimeoutError)
PROGRAM = Path(__file__).with_name("shifted.py")
OUTLIVING_SECONDS = 10
TOKEN = "tt_" + "soak".ljust(43, "0")


class ServerEndedError(Exception):
    pass


class Server:
    def __init__(self, folder: Path, disk: Path, variables: Mapping[str, str], report: Report) -> None:
        self.home, self.data, self.log = folder / "home", disk / "data/tailtower", folder / "server.log"
        self.home.mkdir()
        self.data.mkdir(parents=True)
        (self.data / "read-token").write_text(TOKEN)
        self._port = free_port()
        places = {"HOME": self.home, "XDG_DATA_HOME": disk / "data", "XDG_CACHE_HOME": disk / "cache"}
        self.variables = {"PATH": os.defpath, "LANG": "C.UTF-8", **variables} | {k: str(v) for k, v in places.items()}
        self._report, self._may_end = report, False
        self.process: subprocess.Popen[bytes]

    def client(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            f"http://127.0.0.1:{self._port}",
            headers={"Authorization": f"Bearer {TOKEN}"},
            timeout=aiohttp.ClientTimeout(sock_read=self._report.patience),
        )

    def start(self) -> None:
        self._may_end = False
        command = [sys.executable, "-P", str(PROGRAM), "serve", "--no-open", "--port", str(self._port)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, env=self.variables, cwd=self.home, stdout=subprocess.DEVNULL, stderr=log, process_group=0
            )

    async def keep_watch(self) -> None:
        """Passes on what the server says, and ends the soak if the server ends by itself."""
        with self.log.open() as log:
            while True:
                status = self.process.poll()
                print(log.read(), end="", file=sys.stderr)
                if status is not None and not self._may_end:
                    self._report.breach("the server stays up", f"it ended by itself, with status {status}")
                    raise ServerEndedError
                await asyncio.sleep(0.2)

    def workers(self) -> list[psutil.Process]:
        found = []
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self.process.pid).children():
                if "--multiprocessing-fork" in child.cmdline():
                    found.append(child)
        return found

    async def kill(self) -> None:
        self._may_end = True
        self._report.counts["Kills of the server with workers running"] += bool(self.workers())
        self._report.counts["Kills of the server"] += 1
        self.process.kill()
        await self.ended()

    async def ended(self) -> int:
        """Waits for the server, and then for all that it started."""
        deadline = time.monotonic() + OUTLIVING_SECONDS
        while (self.process.poll() is None or self._group()) and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        for process in self._group():
            with contextlib.suppress(psutil.Error):
                self._report.breach("no process outlives the server", " ".join(process.cmdline()))
                process.kill()
        return self.process.wait()

    def _group(self) -> list[psutil.Process]:
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, ProcessLookupError):
                if os.getpgid(process.pid) == self.process.pid and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found


async def get(client: aiohttp.ClientSession, path: str, report: Report) -> Any:
    """None for what is not there. Any other refusal is a breach."""
    async with client.get(path) as response:
        if response.status not in (200, 404):
            report.breach("every request is answered", f"{path}: {response.status} {await response.text()}")
            raise aiohttp.ClientConnectionError
        return await response.json() if response.status == 200 else None
