"""The tmux pane that a process runs in, and its title. Nothing here sends a key."""

import os
import shutil
import subprocess
import sys
from functools import cache, lru_cache, partial
from typing import NamedTuple

from tailtower.processes.births import start_time
from tailtower.sources.asking import Asked

TITLE_SECONDS = 0.4
TMUX_TIMEOUT_SECONDS = 2


class Pane(NamedTuple):
    socket: str
    id: str


def pane_of(pid: int) -> Pane | None:
    started = start_time(pid)
    return None if started is None else _pane_of(pid, started)


def title_of(pid: int) -> str | None:
    """Each reading starts a tmux client, so ask only while a turn is open."""
    pane = pane_of(pid)
    return (_titles(pane.socket).latest() or {}).get(pane.id) if pane else None


@lru_cache(1024)
def _pane_of(pid: int, started: float) -> Pane | None:
    if sys.platform == "win32":
        return None
    import psutil

    try:
        variables = psutil.Process(pid).environ()
        socket, server, _ = variables["TMUX"].rsplit(",", 2)
        # An editor that was opened from a pane passes these variables on to terminals of its own. Each terminal has
        # its own session, and only a pane's is led by a child of the server.
        in_pane = psutil.Process(os.getsid(pid)).ppid() == int(server)
        return Pane(socket, variables["TMUX_PANE"]) if in_pane else None
    except (psutil.Error, OSError, KeyError, ValueError):
        return None


@cache
def _titles(socket: str) -> Asked[dict[str, str]]:
    return Asked(partial(_list_titles, socket), TITLE_SECONDS)


def _list_titles(socket: str) -> dict[str, str]:
    # -u keeps titles in UTF-8 whatever the locale.
    command = [shutil.which("tmux") or "tmux", "-u", "-S", socket, "list-panes", "-a", "-F", "#{pane_id} #{pane_title}"]
    listed = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TMUX_TIMEOUT_SECONDS, check=True
    )
    rows = (line.partition(" ") for line in listed.stdout.decode(errors="replace").split("\n"))
    return {pane: title.strip() for pane, _, title in rows}
