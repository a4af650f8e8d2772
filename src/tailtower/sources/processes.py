"""Whether processes live and locks are held. Nothing here signals a process or takes a lock."""

import contextlib
import os
import re
import sys
import time
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tailtower.model.evidence import Signal
from tailtower.processes.births import CLOCK_SLACK_SECONDS, first_seen, start_ticks, start_time

OUTLIVED_SECONDS = 600
# The clocks behind a process's start time and a file's can differ by about this.
START_SLACK_SECONDS = 1
LAUNCH_SECONDS = 3
LOCK_TABLE = Path("/proc/locks")
# A lock taken or a line written on the far side of one of these does not show here.
_REMOTE_FILESYSTEMS = ("nfs", "cifs", "smb", "9p", "drvfs", "fuse", "virtiofs", "vboxsf", "ceph", "afs", "fakeowner")
_INTERPRETER = re.compile(r"(?:^|[\\/])(?:node|bun|python)[\d.]*(?:\.exe)?$", re.IGNORECASE)


class Process(NamedTuple):
    pid: int
    started: float
    cwd: str | None
    parent: int
    command: tuple[str, ...]


class HeldLock(NamedTuple):
    pid: int
    device: int


@lru_cache(256)
def command_of(pid: int, started: float | None) -> list[str]:
    """`started` tells the processes of one pid apart."""
    import psutil

    try:
        return psutil.Process(pid).cmdline()
    except psutil.Error:
        return []


@lru_cache(256)
def has_another_home(pid: int, started: float) -> bool:
    """Whether it is another account's, or was given another home folder: it then keeps its logs elsewhere."""
    import psutil

    name = "USERPROFILE" if sys.platform == "win32" else "HOME"
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.username() != psutil.Process().username():
            return True
        return Path(process.environ().get(name) or Path.home()) != Path.home()
    return False


def living_since(pid: int, logged: float) -> float | None:
    """When the process that logged its pid at that time began. None if it is gone: a younger one has a reused pid."""
    if not 0 < pid < 2**31 or (sys.platform == "linux" and start_ticks(pid) is None):
        return None
    started = start_time(pid)
    return started if started is not None and started <= logged + CLOCK_SLACK_SECONDS else None


def was_last_writer(own_log: str, session_written: float) -> bool:
    """Whether the end of the process that kept `own_log` says anything of a session.

    It does not if the pid was another machine's, or if the session went on well after that log.
    """
    try:
        found = os.stat(own_log)
    except OSError:
        return False
    return session_written <= found.st_mtime + OUTLIVED_SECONDS and is_local_device(found.st_dev)


def boot_time() -> float:
    import psutil

    return psutil.boot_time()


def held_locks() -> dict[int, list[HeldLock]] | None:
    """Every `flock` that is held, by inode. None where the system keeps no such table."""
    if sys.platform != "linux":
        return None
    try:
        rows = [line.split() for line in LOCK_TABLE.read_text("ascii").splitlines()]
    except OSError:
        return None
    locks: dict[int, list[HeldLock]] = {}
    for row in rows:
        if row[1] == "FLOCK":
            major, minor, inode = row[5].split(":")
            locks.setdefault(int(inode), []).append(HeldLock(int(row[4]), os.makedev(int(major, 16), int(minor, 16))))
    return locks


def lock_signal(path: str | Path, locks: dict[int, list[HeldLock]]) -> Signal | None:
    """What a lock file says of its session. None if there is none, or if its holder would not show here."""
    try:
        lock = os.stat(path)
    except OSError:
        return None
    # On btrfs and overlayfs the table names another device than stat does.
    holders = locks.get(lock.st_ino, ())
    holder = next((held.pid for held in holders if held.device == lock.st_dev or _has_open(held.pid, lock)), None)
    if holder is None and not is_local_device(lock.st_dev):
        return None
    return Signal(via="lock", alive=holder is not None, pid=holder)


@cache
def is_local_device(device: int) -> bool:
    """Only Linux says; elsewhere every device counts as local."""
    if sys.platform != "linux":
        return True
    number = f"{os.major(device)}:{os.minor(device)}"
    mounts = [line.split() for line in Path("/proc/self/mountinfo").read_text("utf-8", "replace").splitlines()]
    return not any(row[2] == number and row[row.index("-") + 1].startswith(_REMOTE_FILESYSTEMS) for row in mounts)


class ProcessList:
    """The living processes of one program, also under an interpreter. Only new pids are looked into."""

    def __init__(self, program: str) -> None:
        self._program = re.compile(program, re.IGNORECASE)
        self._known: dict[int, Process | None] = {}
        self._young: set[int] = set()
        self._last_looks: dict[int, float] = {}

    def read(self) -> list[Process]:
        import psutil

        known, pids, now = self._known, psutil.pids(), time.monotonic()
        # A new process may be caught between fork and exec. It gets a second look, and a last when a launcher is done.
        again = self._young | {pid for pid, due in self._last_looks.items() if due <= now and not known.get(pid)}
        self._known = {pid: known[pid] if pid in known and pid not in again else self._look(pid) for pid in pids}
        self._young = self._known.keys() - known.keys()
        self._last_looks = {pid: due for pid, due in self._last_looks.items() if due > now}
        self._last_looks |= dict.fromkeys(self._young, now + LAUNCH_SECONDS)
        return [process for process in self._known.values() if process and start_time(process.pid) is not None]

    def _look(self, pid: int) -> Process | None:
        import psutil

        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            if self._matches(command := process.cmdline()):
                cwd = process.as_dict(["cwd"])["cwd"]
                return Process(pid, first_seen(process), cwd, process.ppid(), tuple(command))
        return None

    def _matches(self, command: Sequence[str]) -> bool:
        if command and _INTERPRETER.search(command[0]):
            command = [word for word in command[1:] if not word.startswith("-")]
        return any(map(self._program.search, command[:1]))


def without_launchers(running: Sequence[Process]) -> list[Process]:
    """A launcher, such as npm's, looks like the child of its own that does the work."""
    launchers = {process.parent for process in running}
    return [process for process in running if process.pid not in launchers]


def _has_open(pid: int, file: os.stat_result) -> bool:
    for descriptor in Path(f"/proc/{pid}/fd").glob("*"):
        with contextlib.suppress(OSError):
            if os.path.samestat(descriptor.stat(), file):
                return True
    return False
