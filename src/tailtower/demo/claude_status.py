"""Writes Claude Code's status file, naming this process as a session's own."""

import itertools
import os
import sys
import time
from pathlib import Path
from typing import Literal

import msgspec

VERSION = "2.1.358"

Status = Literal["idle", "busy", "shell", "waiting"]


class StatusFile:
    def __init__(self, home: Path, session: str, cwd: str, *, backdated: bool) -> None:
        folder = home / ".claude/sessions"
        folder.mkdir(parents=True, exist_ok=True)
        # The real name is the pid alone. Here one process stands for several, so later ones get further digits.
        names = (folder / f"{os.getpid()}{number or ''}.json" for number in itertools.count())
        self.path = next(path for path in names if not path.exists())
        self._fixed = {
            "pid": os.getpid(), "sessionId": session, "cwd": cwd,
            "version": VERSION, "kind": "interactive", "entrypoint": "cli",
        }  # fmt: skip
        # No start time fits both a made-up past and this process, which is younger.
        if not backdated:
            self._fixed["startedAt"] = int(time.time() * 1000)
        if sys.platform == "linux":
            self._fixed["procStart"] = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[19].decode()

    def write(self, status: Status, since: float, waiting_for: str | None = None) -> None:
        stamp = int(since * 1000)
        fields = self._fixed | {"status": status, "updatedAt": stamp, "statusUpdatedAt": stamp}
        self.path.write_bytes(msgspec.json.encode(fields | ({"waitingFor": waiting_for} if waiting_for else {})))
