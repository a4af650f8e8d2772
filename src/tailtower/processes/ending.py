"""Ending processes. Each is known by pid and start time, so that a reused pid is left alone."""

import asyncio
import contextlib
import time
from collections.abc import Iterable
from typing import NamedTuple

from tailtower.processes.births import birth, lives

GRACE_SECONDS = 3
KILL_SECONDS = 2


class Known(NamedTuple):
    pid: int
    birth: float


def family_of(roots: Iterable[Known]) -> list[Known]:
    """Those that live, and all below them. It reads the whole process table."""
    import psutil

    family: dict[int, float] = {}
    for pid, started in roots:
        if pid not in family and lives(pid, started):
            family[pid] = started
            with contextlib.suppress(psutil.Error):
                below = {child.pid: birth(child.pid) for child in psutil.Process(pid).children(recursive=True)}
                family |= {child: since for child, since in below.items() if since is not None}
    return [Known(*member) for member in family.items()]


async def end_tree(pid: int, started: float, grace: float = GRACE_SECONDS) -> bool:
    """Asks a process and all below it to end, and kills what is left after `grace`. Returns whether all are gone."""
    return await end_all([Known(pid, started)], grace)


async def end_all(roots: Iterable[Known], grace: float = GRACE_SECONDS, descend: bool = True) -> bool:
    """Without `descend`, their children are left alone."""
    import psutil

    # Listed first: an orphan can no longer be found from its parent.
    family = await asyncio.to_thread(family_of, list(roots)) if descend else [one for one in roots if lives(*one)]
    for end, patience in ((psutil.Process.terminate, grace), (psutil.Process.kill, KILL_SECONDS)):
        for pid, _ in family:
            with contextlib.suppress(psutil.Error):
                end(psutil.Process(pid))
        family = await outlasting(family, patience)
        family = family_of(family) if descend else family
    return not family


async def outlasting(processes: list[Known], seconds: float) -> list[Known]:
    """Those that still live after this long."""
    # Not psutil.wait_procs, which would take a child's exit status from asyncio.
    deadline = time.monotonic() + seconds
    while processes and time.monotonic() < deadline:
        await asyncio.sleep(0.02)
        processes = [known for known in processes if lives(*known)]
    return processes
