"""Which process holds which session, by folders and times, for agents that run one session in each process."""

import os
from collections.abc import Container, Mapping
from typing import NamedTuple

from tailtower.model.events import Tier
from tailtower.model.evidence import Facts, Signal
from tailtower.model.session import Permission
from tailtower.sources.launch import approval_mode, option, serves_editor
from tailtower.sources.processes import START_SLACK_SECONDS, Process, ProcessList, without_launchers
from tailtower.sources.source import Log
from tailtower.sources.titles import Titles

CREATED = "created"
"""The hint in which a decoder gives the time of its log's first record."""
START_UP_SECONDS = 60


class Pair(NamedTuple):
    """A `settled` process has written the log, and so is no launcher."""

    process: Process
    written: float
    settled: bool


class Claim(NamedTuple):
    """What speaks for a process as a log's holder, weightiest first."""

    names_it: bool
    began_it: bool
    resumed_it: bool
    started: float

    @property
    def has_grounds(self) -> bool:
        return self.names_it or self.began_it or self.resumed_it


class Holders:
    def __init__(self, program: str, tiers: Mapping[str, Tier], titles: Titles | None = None) -> None:
        self._processes, self._tiers, self._titles = ProcessList(program), tiers, titles
        self._pairs: dict[str, Pair] = {}

    def signals(self, logs: list[tuple[Log, str, Facts]], taken: Container[int] = ()) -> dict[str, Signal]:
        """Each log comes with its working folder. `taken` are pids whose sessions are known by other means."""
        found = self._processes.read() if logs else []
        # A tool's process looks like its parent until it has started its own program.
        holding = {(pair.process.pid, pair.process.command) for pair in self._pairs.values() if pair.settled}
        found = [process for process in found if (process.parent, process.command) not in holding]
        running = [process for process in without_launchers(found) if process.pid not in taken]
        held = [(log.native_id, facts) for log, cwd, facts in logs if self._pair(log, cwd, facts, running)]
        return {native_id: self._signal(native_id, facts) for native_id, facts in held if self._is_current(native_id)}

    def starting_mode(self, log: Log) -> Permission | None:
        pair = self._pairs.get(log.native_id)
        return pair and approval_mode(pair.process.command, pair.process.started, self._tiers)

    def forget(self, native_id: str) -> None:
        self._pairs.pop(native_id, None)

    def _pair(self, log: Log, cwd: str, facts: Facts, running: list[Process]) -> bool:
        known = self._pairs.get(log.native_id)
        nearby = [process for process in running if process.cwd == cwd or _names(process, log.native_id)]
        if not nearby and not known:
            return False
        try:
            written = os.stat(log.path).st_mtime
        except OSError:
            return False
        if known and known.process in running:
            holder: Process | None = known.process
        else:
            heirs = [process for process in nearby if not known or _may_inherit(process, known, log.native_id)]
            holder = _likeliest(log.native_id, facts, written, heirs)
            if holder is None and known and facts.turn_open and written > known.written + START_UP_SECONDS:
                holder = _likeliest(log.native_id, facts, written, nearby)
        if holder:
            self._pairs[log.native_id] = Pair(holder, written, holder.started < written)
        return holder is not None

    def _is_current(self, native_id: str) -> bool:
        """In a terminal a process holds one session at a time: `/clear` and `/resume` leave the old one."""
        process, written, _ = self._pairs[native_id]
        others = (pair.written for pair in self._pairs.values() if pair.process == process)
        return serves_editor(process.command) or written == max(others)

    def _signal(self, native_id: str, facts: Facts) -> Signal:
        process = self._pairs[native_id].process
        sure = _names(process, native_id)
        signal = Signal(via="process list", alive=True, pid=process.pid, sure=sure, started=process.started)
        # Without its own screen it sets no title, and the pane may still have an earlier run's.
        headless = serves_editor(process.command) or option(process.command, "-p", "--prompt") is not None
        return self._titles.add_to(signal, facts) if self._titles and not headless else signal


def _names(process: Process, native_id: str) -> bool:
    forks = option(process.command, "--fork-session") is not None
    return not forks and option(process.command, "--session-id", "--resume", "-r") == native_id


def _may_inherit(process: Process, known: Pair, native_id: str) -> bool:
    """A dead one's neighbour may not, nor its launcher, which names the session too and outlives it for a moment."""
    return process.started > known.written or (_names(process, native_id) and process.pid != known.process.parent)


def _likeliest(native_id: str, facts: Facts, written: float, processes: list[Process]) -> Process | None:
    created = float(facts.hints.get(CREATED, 0))

    def claim(process: Process) -> Claim:
        began_it = -START_SLACK_SECONDS <= created - process.started <= START_UP_SECONDS
        resumed_it = created < process.started and option(process.command, "--resume", "-r") is not None
        return Claim(_names(process, native_id), began_it, resumed_it, process.started)

    writers = [one for one in processes if one.started <= written + START_SLACK_SECONDS or _names(one, native_id)]
    best = max(writers, key=claim, default=None)
    # Any other log of this folder may be from a run that has come and gone. Only an open turn speaks for a holder.
    return best if best and (claim(best).has_grounds or facts.turn_open or serves_editor(best.command)) else None
