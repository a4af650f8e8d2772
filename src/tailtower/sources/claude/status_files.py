"""Claude Code's `sessions/<pid>.json`. The `.key` files beside them are secrets and are never opened."""

import contextlib
import math
import os
import sys
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from tailtower.model.events import AttentionKind
from tailtower.model.evidence import Signal
from tailtower.processes import births
from tailtower.sources.parsing import Camel, Milliseconds, parse
from tailtower.sources.processes import living_since
from tailtower.sources.side_files import Reread, listing

_STATUSES: dict[str | None, Literal["busy", "idle", "background", "menu"]] = {
    "busy": "busy",
    "idle": "idle",
    "shell": "background",
    "waiting": "menu",
}
_WAITS: dict[str | None, AttentionKind | None] = {"input needed": "question", "dialog open": None}


class StatusFile(Camel):
    pid: Annotated[int, msgspec.Meta(gt=0, lt=2**31)]
    session_id: str
    status: str | None = None
    waiting_for: str | None = None
    status_updated_at: Milliseconds | None = None
    started_at: Milliseconds | None = None
    proc_start: str | int | None = None
    pid_domain: str | None = None


_STATUS_FILE = msgspec.json.Decoder(StatusFile)


class StatusFiles:
    def __init__(self) -> None:
        self._files = Reread(partial(parse, _STATUS_FILE))

    def read(self, folders: Iterable[Path]) -> dict[str, Signal]:
        paths = [entry.path for folder in folders for entry in listing(folder) if _is_status_file(entry)]
        self._files.keep_only(paths)
        signals = [(file.session_id, _signal(file)) for file in map(self._files.get, paths) if file]
        # Two processes can name one session: the one that matters most comes last, and wins.
        return dict(sorted(signals, key=lambda pair: _weight(pair[1])))


def _is_status_file(entry: os.DirEntry[str]) -> bool:
    return entry.name.endswith(".json") and entry.name[:-5].isdigit() and not entry.is_symlink()


def _weight(signal: Signal) -> tuple[int, bool, bool, float]:
    life = {False: 0, None: 1, True: 2}[signal.alive]
    return life, signal.status == "waiting", signal.status == "busy", signal.since or 0


def _signal(file: StatusFile) -> Signal:
    waiting_for = _WAITS.get(file.waiting_for, "permission") if file.status == "waiting" else None
    return Signal(
        via="status file",
        alive=True if _lives(file) else False if _is_local(file.pid_domain) else None,
        pid=file.pid,
        status="waiting" if waiting_for else _STATUSES.get(file.status),
        sees_waits=True,
        waiting_for=waiting_for,
        since=file.status_updated_at and file.status_updated_at / 1000,
        started=file.started_at and file.started_at / 1000,
    )


def _lives(file: StatusFile) -> bool:
    if sys.platform == "linux" and file.proc_start is not None:
        return births.start_ticks(file.pid) == str(file.proc_start)
    return living_since(file.pid, file.started_at / 1000 if file.started_at else math.inf) is not None


@cache
def _is_local(domain: str | None) -> bool:
    """`linux:<machine id>:pid:[<namespace>]` says where a pid means something."""
    if not domain:
        return True
    system, _, rest = domain.partition(":")
    if system != sys.platform or system != "linux":
        return system == sys.platform
    machine, _, namespace = rest.partition(":")
    own_machine = ""
    with contextlib.suppress(OSError):
        own_machine = Path("/etc/machine-id").read_text("ascii").strip()
    return namespace == os.readlink("/proc/self/ns/pid") and (not machine.strip("0") or machine == own_machine)
