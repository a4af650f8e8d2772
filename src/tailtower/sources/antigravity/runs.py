"""Which CLI process last served each conversation, and what that says of its state."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from tailtower.model.evidence import Facts, Signal
from tailtower.sources import processes
from tailtower.sources.antigravity.cli_log import NAME, Run, Served
from tailtower.sources.side_files import Followed, listing, modified

# Logs pile up, so those of processes that are gone are looked at only this often.
RECHECK_SECONDS = 60
# A folder's time may not move for a second change within one tick of the file system's clock.
SETTLE_SECONDS = 2


class Runs:
    def __init__(self) -> None:
        self.by_conversation: dict[str, Run] = {}
        self._logs: dict[str, Followed[Run]] = {}
        self._growing: set[str] = set()
        self._listed: dict[Path, float] = {}
        self._rechecked = float("-inf")

    def refresh(self, cli_folders: Sequence[Path]) -> None:
        if time.monotonic() - self._rechecked > RECHECK_SECONDS:
            self._rechecked = time.monotonic()
            self._recheck()
        for folder in cli_folders:
            self._list(folder / "log")
        for path in sorted(self._growing):
            run = self._logs[path].get(path)
            for conversation, served in run.served.items():
                known = self.by_conversation.get(conversation)
                if known is None or known.path == path or known.served[conversation].at <= served.at:
                    self.by_conversation[conversation] = run
            if modified(path) < time.time() - RECHECK_SECONDS and _process(run) is None:
                self._growing.discard(path)

    def signal(self, conversation: str, facts: Facts) -> Signal | None:
        run = self.by_conversation[conversation]
        served, sure = run.served[conversation], len(run.pids) == 1
        process = _process(run)
        if process is None:
            if not run.pids or not processes.was_last_writer(run.path, facts.written):
                return None
            return Signal(via="side log", alive=False, sure=sure, status="idle" if run.exits else None)
        if conversation != run.current and not facts.turn_open:
            return Signal(via="side log", alive=False, sure=sure)  # The process has moved on to another.
        pid, started = process
        signal = Signal(via="side log", alive=True, pid=pid, started=started, sure=sure, sees_waits=True)
        return _with_status(signal, served, facts)

    def _recheck(self) -> None:
        """Follows the logs that have grown again, and forgets those that were deleted, once their process has gone."""
        for path in list(self._logs):
            written = modified(path)
            if not written:
                del self._logs[path]
                self._growing.discard(path)
            elif written > time.time() - 2 * RECHECK_SECONDS:
                self._growing.add(path)
        self.by_conversation = {
            conversation: run
            for conversation, run in self.by_conversation.items()
            if run.path in self._logs or _process(run)
        }

    def _list(self, folder: Path) -> None:
        changed = modified(folder)
        if changed == self._listed.get(folder) and changed < time.time() - SETTLE_SECONDS:
            return
        self._listed[folder] = changed
        for entry in listing(folder):
            if entry.path not in self._logs and NAME.fullmatch(entry.name):
                self._logs[entry.path] = Followed(partial(Run, entry.path), Run.take)
                self._growing.add(entry.path)


def _process(run: Run) -> tuple[int, float] | None:
    for pid, logged in run.pids.items() if run.exits < len(run.pids) else ():
        if (started := processes.living_since(pid, logged)) is not None:
            return pid, started
    return None


def _with_status(signal: Signal, served: Served, facts: Facts) -> Signal:
    open_calls = dict(call.partition(":")[::2] for call in facts.hints.get("open", "").split())
    next_index = int(facts.hints.get("next", 0))
    for step, wait in served.waits.items():
        if str(step) in open_calls or step >= next_index:
            tool = open_calls.get(str(step), wait.tool)
            return replace(signal, status="waiting", waiting_for=wait.kind, tool=tool, since=wait.since)
    if served.stopped is None or not facts.turn_open:
        return signal
    went_on = facts.written > served.stopped + SETTLE_SECONDS
    if served.denied is not None:
        went_on = went_on or any(int(slot) > served.denied for slot in open_calls if slot.isdigit())
    return signal if went_on else replace(signal, status="idle", since=served.stopped)
