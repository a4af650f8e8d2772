"""A full disk, a used-up watch limit and a jumping clock. An `obstacle` says why one cannot be set up."""

import asyncio
import contextlib
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

NO_NAMESPACES = "the system refused the soak namespaces of its own (it needs unshare, ip and user namespaces)"


class Disk:
    """A small file system in memory, for the server's cache and durable data. The logs lie elsewhere."""

    def __init__(self, folder: Path, megabytes: int, isolated: bool) -> None:
        self.folder, self.is_full = folder, False
        self.obstacle = None if isolated else NO_NAMESPACES
        folder.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "soak", str(folder)]
        if isolated and subprocess.run(mount, check=False).returncode:
            self.obstacle = "a tmpfs could not be mounted"

    @contextlib.contextmanager
    def full(self) -> Iterator[None]:
        assert os.path.ismount(self.folder)
        ballast = self.folder / "ballast"

        def fill() -> None:
            """Again and again, since the server frees a block now and then."""
            nonlocal timer
            room = os.statvfs(self.folder)
            with contextlib.suppress(OSError), ballast.open("ab") as file:
                os.posix_fallocate(file.fileno(), file.tell(), room.f_bavail * room.f_frsize)
            timer = asyncio.get_running_loop().call_later(0.05, fill)

        timer: asyncio.TimerHandle
        fill()
        self.is_full = True
        try:
            yield
        finally:
            timer.cancel()
            ballast.unlink()
            self.is_full = False

    def close(self) -> None:
        if not self.obstacle:
            subprocess.run(["umount", "--lazy", str(self.folder)], check=True)


class WatchLimit:
    """Each user namespace has limits of its own. Watches that exist go on, and new ones are refused."""

    def __init__(self, isolated: bool) -> None:
        self.obstacle = None if isolated else NO_NAMESPACES
        try:
            with contextlib.nullcontext() if self.obstacle else self.used_up("watches"):
                pass
        except OSError as error:
            self.obstacle = f"the namespace's limit cannot be set: {error.strerror}"

    @contextlib.contextmanager
    def used_up(self, kind: str) -> Iterator[None]:
        assert not self.obstacle
        limit = Path(f"/proc/sys/user/max_inotify_{kind}")
        before = limit.read_text()
        limit.write_text("0")
        try:
            yield
        finally:
            limit.write_text(before)


class Clock:
    """The wall clock of the agents' records, and through `shifted` that of the server."""

    def __init__(self, file: Path) -> None:
        self._file, self._offset = file, 0
        self.variables = {"SOAK_CLOCK": str(file)}
        self.set(0)

    def now(self) -> float:
        return time.time() + self._offset

    def set(self, offset: int) -> None:
        self._offset, draft = offset, self._file.with_suffix(".new")
        draft.write_text(f"{offset:+}\n")
        draft.replace(self._file)
