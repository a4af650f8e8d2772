"""The service's own files: the variables saved at install, what the keeper is doing, and the log."""

import json
import os
from pathlib import Path
from typing import Literal

import msgspec
import psutil

from tailtower.config.folders import data_dir, write_private
from tailtower.model.errors import TailtowerError
from tailtower.processes.births import birth

AGAIN = "run `tailtower service install` again"
Phase = Literal["starting", "running", "standing_by", "failing"]


class Saved(msgspec.Struct):
    """A variable that is None is unset, even if the system's login environment has it."""

    command: list[str]
    variables: dict[str, str | None]
    left_out: list[str]


class Keeping(msgspec.Struct):
    """`started` tells the keeper from a later process with its pid. `server` is the pid of the one that serves."""

    pid: int
    started: float
    phase: Phase
    server: int | None = None
    cause: str | None = None

    def process(self) -> psutil.Process | None:
        try:
            found = psutil.Process(self.pid)
            return found if birth(self.pid) == self.started else None
        except psutil.Error:
            return None


class Folder:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or data_dir() / "service"
        self.saved = self.path / "settings.json"
        self.state = self.path / "state.json"
        self.log = self.path / "service.log"
        self.older_log = self.path / "service.log.1"

    def read_saved(self) -> Saved:
        try:
            # Not msgspec's JSON, which refuses the bytes of a variable that are not UTF-8.
            return msgspec.convert(json.loads(self.saved.read_bytes()), Saved)
        except (OSError, ValueError):
            raise TailtowerError(f"{self.saved} is missing or damaged: {AGAIN}") from None

    def write_saved(self, saved: Saved) -> None:
        write_private(self.saved, json.dumps(msgspec.to_builtins(saved), indent=2).encode())

    def keeping(self) -> Keeping | None:
        """None unless a keeper lives."""
        try:
            found = msgspec.json.decode(self.state.read_bytes(), type=Keeping)
        except (OSError, ValueError):
            return None
        return found if found.process() else None

    def note(self, phase: Phase, server: int | None = None, cause: str | None = None) -> None:
        keeping = Keeping(os.getpid(), birth(os.getpid()) or 0, phase, server, cause)
        write_private(self.state, msgspec.json.encode(keeping), durable=False)
