"""Who writes each thread, whether it waits for a person, and in which terminal."""

import contextlib
import os
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tailtower.model.events import AttentionKind
from tailtower.model.evidence import Facts, Signal
from tailtower.processes import births
from tailtower.sources import processes
from tailtower.sources.asking import Asked
from tailtower.sources.codex import LOCKS
from tailtower.sources.codex.terminals import PROGRAM, Terminals, Thread
from tailtower.sources.codex.titles import Titles
from tailtower.sources.panes import pane_of, title_of
from tailtower.sources.side_files import listing
from tailtower.sources.source import Log

if TYPE_CHECKING:
    from tailtower.sources.codex.daemon import Daemon, Standing

PROCESS_SECONDS = 1.9
# A command that a saved rule allows has usually ended by then.
ESCALATION_SECONDS = 2
_WAITS: dict[str, AttentionKind] = {"waitingOnApproval": "permission", "waitingOnUserInput": "question"}
_WAIT_TITLE = re.compile(r"\[ [!.] \] Action Required")


class Watch:
    def __init__(self, titles: Titles) -> None:
        self._titles = titles
        self._writers = processes.ProcessList(PROGRAM)
        self._open_files = Asked(self._find_open_files, PROCESS_SECONDS)
        self._had_writer: set[str] = set()
        self._starts: dict[str, tuple[int, float | None]] = {}
        self._daemons: dict[Path, Daemon] = {}
        self._terminals = Terminals()

    def read(self, homes: Mapping[Path, Mapping[Log, Facts]]) -> dict[str, Signal]:
        signals = {}
        for home, logs in homes.items():
            writers = self._find_writers(home, logs)
            served = {log: logs[log] for log, writer in writers.items() if writer.pid and _is_daemon(writer)}
            heard = self._from_daemon(home, served, writers) if served else {}
            for log, facts in logs.items():
                if log not in served:
                    self._terminals.forget(log.native_id, writers[log].pid if log in writers else None)
                signal = heard.get(log) or writers.get(log)
                # The process outlives a subagent, and its parent's signal serves for it.
                if facts.parent and not facts.turn_open:
                    continue
                if signal := _with_hint(signal and _with_title(signal, facts), facts):
                    signals[log.native_id] = signal
        return signals

    def forget(self, native_id: str) -> None:
        self._had_writer.discard(native_id)
        self._starts.pop(native_id, None)
        self._terminals.forget(native_id, writer=None)

    def _find_writers(self, home: Path, logs: Mapping[Log, Facts]) -> dict[Log, Signal]:
        folder = os.path.join(home, LOCKS)
        lock_files = {entry.name: entry.path for entry in listing(folder)}
        locks = processes.held_locks() if lock_files else None
        # A writer removes its lock file when it ends. That shows only if a lock in this folder would.
        locks_show = locks is not None and processes.lock_signal(folder, locks) is not None
        writers, open_files = {}, None
        for log, facts in logs.items():
            lock = lock_files.get(f"{log.native_id}.lock")
            writer = processes.lock_signal(lock, locks) if lock and locks is not None else None
            if writer is None and locks_show and "locks" in facts.hints:
                writer = Signal(via="lock", alive=False)
            if writer is None:
                open_files = (self._open_files.latest() or {}) if open_files is None else open_files
                writer = self._holder(log, open_files)
            if writer and writer.pid:
                writers[log] = replace(writer, started=self._start_of(log, writer.pid))
            elif writer:
                writers[log] = writer
                self._starts.pop(log.native_id, None)
        return writers

    def _start_of(self, log: Log, pid: int) -> float | None:
        """While it holds the thread, a pid is one process."""
        if self._starts.get(log.native_id, (None,))[0] != pid:
            self._starts[log.native_id] = pid, births.start_time(pid)
        return self._starts[log.native_id][1]

    def _holder(self, log: Log, open_files: Mapping[str, int]) -> Signal | None:
        if pid := open_files.get(log.path):
            self._had_writer.add(log.native_id)
        elif log.native_id not in self._had_writer:
            return None
        alive = pid is not None and births.start_time(pid) is not None
        return Signal(via="process list", alive=alive, pid=pid if alive else None)

    def _from_daemon(self, home: Path, logs: Mapping[Log, Facts], writers: Mapping[Log, Signal]) -> dict[Log, Signal]:
        if home not in self._daemons:
            from tailtower.sources.codex.daemon import Daemon

            self._daemons[home] = Daemon(home)
        daemon, titles, terminals = self._daemons[home], self._titles.of(home), self._terminals
        wanted = {
            log.native_id: facts.written for log, facts in logs.items() if facts.turn_open or daemon.answers is None
        }
        standings = daemon.want(wanted) if wanted else {}
        for log, facts in logs.items():
            if not facts.parent:
                terminals.held[log.native_id] = Thread(
                    log.native_id, facts.cwd, facts.written, titles.get(log.native_id)
                )
        signals = {}
        for log, facts in logs.items():
            thread = terminals.held.get(log.native_id)
            # The daemon's own pid is never given: it is no terminal's, and it serves other threads too.
            signal = replace(writers[log], pid=thread and terminals.pid_of(thread), sees_waits=bool(daemon.answers))
            signal = replace(signal, remote=str(daemon.link))
            if facts.turn_open:
                signal = _with_standing(signal, standings.get(log.native_id))
            elif thread and not signal.pid:  # Its lock is no proof that anyone is there.
                signal = replace(signal, alive=False if terminals.has_left(thread) else None)
            signals[log] = signal
        return signals

    def _find_open_files(self) -> dict[str, int]:
        import psutil

        holders: dict[str, int] = {}
        for process in self._writers.read():
            with contextlib.suppress(psutil.Error):
                files = psutil.Process(process.pid).open_files()
                holders |= {file.path: process.pid for file in files if getattr(file, "mode", "a") != "r"}
        return {path: pid for path, pid in holders.items() if os.path.basename(path).startswith("rollout-")}


def _is_daemon(writer: Signal) -> bool:
    return any(
        word.startswith(("unix://", "--listen=unix://")) for word in processes.command_of(writer.pid, writer.started)
    )


def _with_standing(signal: Signal, standing: "Standing | None") -> Signal:
    if standing is None:
        return signal
    if wait := next(filter(None, map(_WAITS.get, standing.status.active_flags)), None):
        return replace(signal, via="daemon", status="waiting", waiting_for=wait, since=standing.since)
    if standing.status.type == "idle":
        return replace(signal, via="daemon", status="idle", since=standing.since)
    return signal


def _with_title(signal: Signal, facts: Facts) -> Signal:
    if signal.sees_waits or not signal.pid:
        return signal
    if facts.turn_open and signal.started and signal.started > facts.written + processes.START_SLACK_SECONDS:
        return replace(signal, status="idle", since=signal.started)  # Resumed after a crash.
    if (
        facts.parent
        or not pane_of(signal.pid)
        or not {"exec", "app-server"}.isdisjoint(processes.command_of(signal.pid, signal.started))
    ):
        return signal
    if facts.turn_open and _WAIT_TITLE.match(title_of(signal.pid) or ""):
        return replace(signal, via="pane title", status="waiting", waiting_for="permission", sees_waits=True)
    return replace(signal, sees_waits=True)


def _with_hint(signal: Signal | None, facts: Facts) -> Signal | None:
    """With nothing better, a call that asked to leave the sandbox and has no output may be waiting, or running."""
    if not (facts.turn_open and "escalated" in facts.hints and time.time() - facts.written > ESCALATION_SECONDS):
        return signal
    seen = signal or Signal(via="log", alive=None)
    if seen.sees_waits or seen.status or seen.alive is False:
        return signal
    return replace(seen, via="log", status="waiting", waiting_for="permission", wait_certainty="unsure")
