"""When a process began, which tells it from a later one with its pid."""

import contextlib
import os
import sys
import time
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

CLOCK_SLACK_SECONDS = 2


def start_ticks(pid: int) -> str | None:
    """Linux: when a living process started, in clock ticks since boot. None for a dead one or a zombie."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
    except OSError:
        return None
    return fields[19].decode() if len(fields) > 19 and fields[0] not in (b"Z", b"X") else None


def start_time(pid: int) -> float | None:
    """When a living process started, by the clock as it was when first asked. None for a dead one or a zombie."""
    import psutil

    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else first_seen(process)
    except psutil.Error:
        return None


def birth(pid: int) -> float | None:
    """Like `start_time`, in seconds that are only good for telling processes apart and putting them in order.

    Linux reckons start times from the time of boot, which moves whenever the clock is set. These do not move.
    """
    if sys.platform != "linux":
        return start_time(pid)
    ticks = start_ticks(pid)
    return None if ticks is None else _boot_mark() + int(ticks) / os.sysconf("SC_CLK_TCK")


def lives(pid: int, born: float) -> bool:
    """Whether the process with that `birth` does, and no other with its pid."""
    found = birth(pid)
    return found is not None and abs(found - born) <= CLOCK_SLACK_SECONDS


@lru_cache(1024)
def first_seen(process: "psutil.Process") -> float:
    import psutil

    return process.create_time() + _lost_fraction(psutil.boot_time())


@lru_cache(1)
def _lost_fraction(booted: float) -> float:
    """Linux gives the time of boot in whole seconds, so a process can seem older than a write that came before it."""
    if sys.platform != "linux":
        return 0
    return min(max(time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) - booted, 0), 1)


@cache
def _boot_mark() -> int:
    with contextlib.suppress(OSError):
        return int(Path("/proc/sys/kernel/random/boot_id").read_text("ascii")[:8], 16)
    return 0
