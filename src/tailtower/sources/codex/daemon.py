"""Asks Codex's shared daemon how threads stand.

It only reads: it sends `initialize`, `initialized` and `thread/read`, answers no request, and hangs up at once.
"""

import os
import socket
import stat
import struct
import sys
import time
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from tailtower import __version__
from tailtower.sources.asking import Asked

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

SOCKET = "app-server-control/app-server-control.sock"
EVERY_SECONDS = 0.9
# A wait begins just after its call is written, so threads that have long been quiet are asked about less often.
QUIET_SECONDS, QUIET_EVERY_SECONDS = 4, 2.2
TIMEOUT_SECONDS = 2
WANTED_SECONDS = 3
LARGEST_ANSWER = 16 << 20
# The daemon puts a client's name into the User-Agent of all threads' requests, except for that of its own status probe.
CLIENT = {"name": "codex_app_server_daemon", "title": "tailtower", "version": __version__}


class Status(msgspec.Struct, rename="camel", frozen=True):
    type: str
    active_flags: tuple[str, ...] = ()


class _Thread(msgspec.Struct):
    status: Status


class _Result(msgspec.Struct):
    thread: _Thread | None = None


class _Message(msgspec.Struct):
    id: int | str | None = None
    method: str | None = None
    result: _Result | None = None


class Standing(NamedTuple):
    """`since` is when the daemon was first heard to say so."""

    status: Status
    since: float


class Daemon:
    def __init__(self, home: Path) -> None:
        self.link = home / SOCKET
        self._wanted: dict[str, float] = {}
        self._known: dict[str, Standing] = {}
        self._polled = 0.0
        self._asked = Asked(self._ask, EVERY_SECONDS)
        self.answers: bool | None = None
        """Whether it did so the last time. None until it has been asked."""

    def want(self, threads: dict[str, float]) -> dict[str, Standing]:
        """What was last heard of the threads that were lately wanted. Each is given with its last record's time."""
        now = time.monotonic()
        recent = {thread: at for thread, at in self._wanted.items() if now - at < WANTED_SECONDS}
        self._wanted = recent | dict.fromkeys(threads, now)
        quiet = time.time() - max(threads.values()) > QUIET_SECONDS and threads.keys() <= self._known.keys()
        if quiet and self.answers and now - self._polled < QUIET_EVERY_SECONDS:
            return self._known
        self._polled = now
        return self._asked.latest() or {}

    def _ask(self) -> dict[str, Standing]:
        statuses, now = {}, time.time()
        try:
            statuses = read_statuses(self.link, list(self._wanted))
        finally:
            self.answers = bool(statuses)
        known = self._known
        self._known = {
            thread: known[thread] if thread in known and known[thread].status == status else Standing(status, now)
            for thread, status in statuses.items()
        }
        return self._known


def read_statuses(link: Path, threads: list[str]) -> dict[str, Status]:
    line = open_line(link)
    if line is None:
        return {}
    with line:
        return _converse(line, threads)


def open_line(link: Path) -> socket.socket | None:
    """None, unless the socket and whoever listens on it are this user's."""
    if sys.platform == "win32":
        return None
    # The link leads into /tmp, where another account could have made the folder first.
    path = link.resolve()
    found = path.stat()
    if not stat.S_ISSOCK(found.st_mode) or {found.st_uid, path.parent.stat().st_uid} != {os.geteuid()}:
        return None
    with socket.socket(socket.AF_UNIX) as line:
        line.settimeout(TIMEOUT_SECONDS)
        line.connect(str(path))
        if sys.platform == "linux":
            _, user, _ = struct.unpack("iII", line.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
            if user != os.geteuid():
                return None
        line.settimeout(None)
        return line.dup()


def _converse(line: socket.socket, threads: list[str]) -> dict[str, Status]:
    from websockets.sync.client import unix_connect

    numbers, statuses = count(), {}
    with unix_connect(
        sock=line,
        compression=None,
        ping_interval=None,
        open_timeout=TIMEOUT_SECONDS,
        close_timeout=TIMEOUT_SECONDS,
        max_size=LARGEST_ANSWER,
    ) as daemon:
        _request(daemon, next(numbers), "initialize", {"clientInfo": CLIENT})
        daemon.send('{"method":"initialized"}')
        for thread in threads:
            result = _request(daemon, next(numbers), "thread/read", {"threadId": thread})
            if result and result.thread:
                statuses[thread] = result.thread.status
    return statuses


def _request(daemon: "ClientConnection", number: int, method: str, parameters: dict[str, Any]) -> _Result | None:
    daemon.send(msgspec.json.encode({"id": number, "method": method, "params": parameters}), text=True)
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while (left := deadline - time.monotonic()) > 0:
        message = msgspec.json.decode(daemon.recv(left), type=_Message)
        if message.id == number and message.method is None:
            return message.result
    raise TimeoutError
