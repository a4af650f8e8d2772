"""What one run of the server holds, second by second. A leak lifts the floor, where load only makes peaks."""

import asyncio
import contextlib
import os
from pathlib import Path

import psutil

from stress.soak.report import Report

WATCHED = (".claude/projects", ".dsh/sessions", ".codex/sessions", ".codex/archived_sessions")
ALLOWED_RISE = {"Memory, MiB": 12, "File descriptors": 8, "Threads": 4, "Watches beyond the folders": 0}


def watches_of(pid: int) -> int:
    count = 0
    for file in Path(f"/proc/{pid}/fdinfo").glob("*"):
        with contextlib.suppress(OSError):
            count += file.read_text().count("inotify wd:")
    return count


def folders_in(home: Path) -> int:
    return sum(1 for root in WATCHED for _ in os.walk(home / root))


class Gauges:
    def __init__(self, pid: int, home: Path) -> None:
        self._process, self._home = psutil.Process(pid), home
        self.due = asyncio.Event()
        """Cleared while watches are refused: the lower readings would hide a leak, or look like one."""
        self.due.set()
        self._samples: list[tuple[int, ...]] = []

    async def sample(self) -> None:
        process = self._process
        with contextlib.suppress(psutil.Error):
            while await self.due.wait():
                spare = max(0, watches_of(process.pid) - folders_in(self._home))
                # Clients come and go. A connection that one has left is no longer established, and counts.
                clients = sum(one.status == psutil.CONN_ESTABLISHED for one in process.net_connections("tcp4"))
                files = process.num_fds() - clients
                self._samples.append((process.memory_info().rss >> 20, files, process.num_threads(), spare))
                await asyncio.sleep(0.5)

    def judge(self, report: Report) -> None:
        """The last quarter against the second: in the first, caches and the history of updates fill."""
        quarter = len(self._samples) // 4
        for (name, allowed), values in zip(ALLOWED_RISE.items(), zip(*self._samples, strict=True), strict=True):
            early, late = min(values[quarter : 2 * quarter + 1]), min(values[3 * quarter :])
            report.figures[f"{name}: early, late, peak"] = f"{early}, {late}, {max(values)}"
            if late - early > allowed:
                report.breach(f"{name} flat", f"it rose from {early} to {late}")
