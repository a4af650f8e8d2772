"""This user's running servers, found by their run files."""

import contextlib
import errno
import os
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from tailtower.config.folders import data_dir, write_private
from tailtower.model.errors import TailtowerError
from tailtower.processes.births import birth, lives

STOP_SECONDS = 10
RETRY_SECONDS = 1


class Running(msgspec.Struct, kw_only=True):
    """`options` are what a second start compares with its own. A server in the `background` has shown no token."""

    pid: int
    port: int
    options: dict[str, str]
    background: bool = False
    started: float = msgspec.field(default_factory=time.time)
    born: float = 0

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def is_demo(self) -> bool:
        return self.options.get("demo") == "on"

    @property
    def allows_control(self) -> bool:
        return self.options.get("control") == "on"

    @property
    def in_stream_mode(self) -> bool:
        """Which locks the page's control."""
        return self.options.get("privacy") == "stream"

    @property
    def public_url(self) -> str | None:
        given = self.options.get("public URL")
        return None if given == "none" else given


@contextlib.contextmanager
def announced(running: Running) -> Iterator[None]:
    path = _folder() / f"{running.port}-{running.pid}.json"
    card = msgspec.json.encode(msgspec.structs.replace(running, born=birth(running.pid) or 0))
    writing: contextlib.AbstractContextManager[None] = contextlib.nullcontext()
    try:
        write_private(path, card)
    except OSError as error:
        # One in the background has shown no address, so nobody could reach it or stop it.
        if error.errno != errno.ENOSPC or running.background:
            raise TailtowerError(f"cannot write in {data_dir()}: {error.strerror}") from None
        writing = _written_when_there_is_room(path, card)
    try:
        with writing:
            yield
    finally:
        path.unlink(missing_ok=True)


def find_running(port: int | None = None) -> Running | None:
    return next(iter(all_running(port)), None)


def all_running(port: int | None = None) -> list[Running]:
    """Newest first, and demos last. Each is this user's and holds its port: only such a one may be sent a token."""
    found = []
    for path in _folder().glob(f"{port or '*'}-*.json"):
        with contextlib.suppress(OSError, ValueError):
            running = msgspec.json.decode(path.read_bytes(), type=Running)
            if _listens(running):
                found.append(running)
            else:
                path.unlink()
    return sorted(found, key=lambda running: (not running.is_demo, running.started), reverse=True)


def stop(running: Running) -> None:
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        psutil.Process(running.pid).terminate()
    deadline = time.monotonic() + STOP_SECONDS
    while _listens(running):
        if time.monotonic() > deadline:
            raise TailtowerError(f"the tailtower on port {running.port} (pid {running.pid}) does not stop")
        time.sleep(0.02)


@contextlib.contextmanager
def _written_when_there_is_room(path: Path, data: bytes) -> Iterator[None]:
    def keep_trying() -> None:
        while not ended.wait(RETRY_SECONDS):
            with contextlib.suppress(OSError):
                write_private(path, data)
                return

    print("tailtower: the disk is full: until there is room, other commands cannot find this server", file=sys.stderr)
    ended, writer = threading.Event(), threading.Thread(target=keep_trying, name="run file")
    writer.start()
    try:
        yield
    finally:
        ended.set()
        writer.join()


def _folder() -> Path:
    return data_dir() / "run"


def _listens(running: Running) -> bool:
    import psutil

    try:
        process = psutil.Process(running.pid)
        if process.username() != psutil.Process(os.getpid()).username() or not lives(running.pid, running.born):
            return False
        listening = (one for one in process.net_connections("tcp4") if one.status == psutil.CONN_LISTEN)
        return any(one.laddr == ("127.0.0.1", running.port) for one in listening)
    except psutil.Error:
        return False
