"""DeepSeek Harness."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailtower.model.evidence import Facts, Signal
from tailtower.sources import processes
from tailtower.sources.owners import Owners
from tailtower.sources.source import Found, Log, Source, Surroundings

if TYPE_CHECKING:
    from tailtower.sources.decoder import Decoder

_PROGRAM = r"(?:^|[\\/])(?:dsh|deepseek[- ]harness[\w.-]*)(?:\.exe|\.cmd)?$|@deepseek-ai[\\/]dsh[\\/]"
_LOG_NAME = re.compile(r"session(?:\.v(\d{1,6}))?\.jsonl(\.zstd)?")


class DshSource(Source):
    name = "dsh"
    label = "DeepSeek Harness"
    version = 3
    log_folders = ("sessions",)
    log_patterns = ("*/*/session*.jsonl*",)
    logs_waits = True

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings)
        self._owners = Owners(_PROGRAM)

    def default_roots(self) -> list[Path]:
        home = self.surroundings.folder("DSH_HOME", self.surroundings.home / ".dsh")
        return [self.surroundings.folder("DSH_SESSIONS_ROOT", home / "sessions")]

    def identify(self, found: Found) -> Log | None:
        path, names = found.path, found.names
        name = _LOG_NAME.fullmatch(names[-1])
        # A migration leaves the older generation beside the new one.
        return name and Log(self.name, names[1], path, "zstd" if name[2] else "lines", rank=int(name[1] or 0))

    def decoder(self) -> type["Decoder[Any]"]:
        from tailtower.sources.dsh.decoder import DshDecoder

        return DshDecoder

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        locks = processes.held_locks() if logs else None
        signals, lockless = {}, {}
        for log, facts in logs.items():
            if locks is not None and (
                signal := processes.lock_signal(os.path.join(os.path.dirname(log.path), "session.lock"), locks)
            ):
                signals[log.native_id] = signal
            elif not facts.parent:  # A subagent runs in its parent's process, which outlives it.
                lockless[log] = facts
        for log, owner in self._owners.find(lockless):
            signals[log.native_id] = Signal(via="process list", alive=True, pid=owner.pid, sure=False)
        return signals

    def forget(self, native_id: str) -> None:
        self._owners.forget(native_id)
