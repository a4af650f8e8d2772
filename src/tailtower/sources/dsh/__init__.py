"""DeepSeek Harness."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from tailtower.model.evidence import Facts, Signal
from tailtower.sources import processes
from tailtower.sources.dsh.decoder import DshDecoder
from tailtower.sources.source import Log, Source, Surroundings

_LOG_NAME = re.compile(r"session(?:\.v(\d{1,6}))?\.jsonl(\.zstd)?")
_PROGRAM = re.compile(r"(?:^|[\\/])(?:dsh|deepseek[- ]harness[\w.-]*)(?:\.exe|\.cmd)?$|@deepseek-ai[\\/]dsh[\\/]", re.I)
_INTERPRETER = re.compile(r"(?:^|[\\/])(?:node|python)[\d.]*(?:\.exe)?$", re.I)


class DshSource(Source):
    name = "dsh"
    label = "DeepSeek Harness"
    version = 1
    decoder = DshDecoder
    log_folder = "sessions"
    log_patterns = ("*/*/session*.jsonl*",)
    logs_waits = True

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings)
        self._processes = processes.ProcessList(_is_dsh)

    def default_roots(self) -> list[Path]:
        home = self.surroundings.folder("DSH_HOME", self.surroundings.home / ".dsh")
        return [self.surroundings.folder("DSH_SESSIONS_ROOT", home / self.log_folder)]

    def identify(self, path: str, names: Sequence[str]) -> Log | None:
        name = _LOG_NAME.fullmatch(names[-1])
        # A migration leaves the older generation beside the new one.
        return name and Log(self.name, names[1], path, "zstd" if name[2] else "lines", rank=int(name[1] or 0))

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        locks = processes.held_locks() if logs else None
        signals, lockless = {}, {}
        for log, facts in logs.items():
            if locks is not None and (signal := _lock_signal(log, locks)):
                signals[log.native_id] = signal
            else:
                lockless[log] = facts
        running = self._processes.read() if lockless else []
        for log, facts in lockless.items():
            if owner := _likely_owner(log, facts, running):
                signals[log.native_id] = Signal(via="process list", alive=True, pid=owner.pid, sure=False)
        return signals


def _lock_signal(log: Log, locks: dict[int, list[processes.HeldLock]]) -> Signal | None:
    try:
        lock = os.stat(os.path.join(os.path.dirname(log.path), "session.lock"))
    except OSError:
        return None
    holder = processes.lock_holder(locks, lock)
    if holder is None and not processes.locks_show_here(lock.st_dev):
        return None
    return Signal(via="lock", alive=holder is not None, pid=holder)


def _is_dsh(command: Sequence[str]) -> bool:
    programs = command[1:3] if command and _INTERPRETER.search(command[0]) else command[:1]
    return any(map(_PROGRAM.search, programs))


def _likely_owner(log: Log, facts: Facts, running: list[processes.Process]) -> processes.Process | None:
    """One process can hold sessions of any folder, but only one that ran when the log was last written."""
    if not running:
        return None
    try:
        written = os.stat(log.path).st_mtime
    except OSError:
        return None
    earlier = [process for process in running if process.started <= written + 1]
    return max(earlier, key=lambda process: (process.cwd == facts.cwd, process.started), default=None)
