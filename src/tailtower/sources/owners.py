"""Which running process probably holds a session, where no lock or registry says so."""

import os
from collections.abc import Iterator, Mapping

from tailtower.model.evidence import Facts
from tailtower.sources.processes import START_SLACK_SECONDS, Process, ProcessList, has_another_home
from tailtower.sources.source import Log


class Owners:
    def __init__(self, program: str) -> None:
        self._processes = ProcessList(program)
        # Sessions that have had a process in their own folder, and their log's time when it was first missed.
        self._at_home: set[str] = set()
        self._left_at: dict[str, float] = {}

    def find(self, logs: Mapping[Log, Facts]) -> Iterator[tuple[Log, Process]]:
        running = self._processes.read() if logs else []
        for log, facts in logs.items() if running else ():
            try:
                written = os.stat(log.path).st_mtime
            except OSError:
                continue
            if owner := self._owner(log.native_id, facts.cwd, written, running):
                yield log, owner

    def forget(self, native_id: str) -> None:
        self._at_home.discard(native_id)
        self._left_at.pop(native_id, None)

    def _owner(self, native_id: str, cwd: str | None, written: float, running: list[Process]) -> Process | None:
        # One process can hold sessions of any folder, but only one that ran when the log was last written.
        earlier = [
            process
            for process in running
            if process.started <= written + START_SLACK_SECONDS
            and (process.cwd == cwd or not has_another_home(process.pid, process.started))
        ]
        owner = max(earlier, key=lambda process: (process.cwd == cwd, process.started), default=None)
        if owner and owner.cwd == cwd:
            self._at_home.add(native_id)
            self._left_at.pop(native_id, None)
        # A process elsewhere does not inherit a dead one's session, unless the log grows again.
        elif native_id in self._at_home and self._left_at.setdefault(native_id, written) == written:
            return None
        return owner
