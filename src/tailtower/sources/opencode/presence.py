"""Which process holds a session, whether it waits for a person, and how freely it may act."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tailtower.model.events import Tier
from tailtower.model.evidence import Facts, Notes, Signal
from tailtower.model.session import Permission
from tailtower.sources.launch import option
from tailtower.sources.opencode import AGENT, UNSTARTED
from tailtower.sources.opencode.runs import Ask, Ruling, Run, Runs, take
from tailtower.sources.processes import START_SLACK_SECONDS, Process, ProcessList, without_launchers
from tailtower.sources.side_files import Followed
from tailtower.sources.source import Log

PROGRAM = r"(?:^|[\\/])\.?opencode(?:-cli)?(?:\.exe)?$"
LOG_TAIL_BYTES = 2 << 20
# A run logs its first line within this time of its process's start.
START_UP_SECONDS = 60
BRIEF_CALL_SECONDS = 1
_ANY_TOOL = ("external_directory", "doom_loop")
_EDITORS = ("write", "apply_patch", "multiedit")


class Holding(NamedTuple):
    process: Process
    run: Run | None
    rules: dict[str, Ruling]


class Presence:
    def __init__(self) -> None:
        self._processes = ProcessList(PROGRAM)
        self._log = Followed(Runs, take, LOG_TAIL_BYTES)
        self._held: dict[str, Holding] = {}

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        running = without_launchers(self._processes.read())
        if not running and not any(facts.turn_open for facts in logs.values()):
            return {}
        texts = [self._log.get(root / "log" / "opencode.log") for root in roots]
        signals = {}
        for log, facts in logs.items():
            name = log.native_id
            runs = next((runs for runs in texts if name in runs.by_session), None)
            run = runs.by_session[name] if runs else None
            if run and not facts.turn_open and run.shown != name:
                continue
            owner = self._owner(name, facts, run, running)
            if owner:
                self._held[name] = Holding(owner, run, runs.rules.get(name, {}) if runs else {})
                signal = Signal(via="process list", alive=True, pid=owner.pid, sure=False, sees_waits=run is not None)
                signals[name] = signal if "--auto" in owner.command else _with_wait(signal, name, facts, run)
            elif name not in self._held:
                # The process may be in a container, or long dead.
                signal = _with_wait(Signal(via="side log", alive=None, wait_certainty="unsure"), name, facts, run)
                signals |= {name: signal} if signal.waiting_for else {}
        return signals | self._reopened(running, logs)

    def _reopened(self, running: list[Process], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        """A terminal that was started on a session logs nothing of it until a prompt."""
        at_work = {name: held.process for name, held in self._held.items() if held.process in running}
        idle = (one for one in running if one not in at_work.values() and "--fork" not in one.command)
        named = {option(process.command, "--session", "-s"): process for process in idle}
        signals = {}
        for log in logs if named else ():
            if (one := named.get(log.native_id)) and log.native_id not in at_work:
                signal = Signal(via="process list", alive=True, pid=one.pid, sure=False, started=one.started)
                # A turn that an earlier process left open is not taken up.
                cut = logs[log].written < one.started
                signals[log.native_id] = replace(signal, status="idle", since=one.started) if cut else signal
        return signals

    def notes(self, logs: Mapping[Log, Facts]) -> dict[str, Notes]:
        return {
            log.native_id: Notes(permission=_permission(facts, held.process, held.rules))
            for log, facts in logs.items()
            if (held := self._held.get(log.native_id))
        }

    def forget(self, native_id: str) -> None:
        self._held.pop(native_id, None)

    def _owner(self, name: str, facts: Facts, run: Run | None, running: list[Process]) -> Process | None:
        known = self._held.get(name)
        if known and run and known.run is run:
            return known.process if known.process in running else None
        # A run is logged soon after its process starts. With no log, only the folder is left to go by.
        latest = (run.began if run else facts.written) + START_SLACK_SECONDS
        taken = {held.process for held in self._held.values() if run and held.run and held.run is not run}
        earlier = [one for one in running if one.started <= latest and one not in taken]
        at_home = [one for one in earlier if one.cwd == facts.cwd]
        if run:
            at_home = [one for one in at_home or earlier if run.began - one.started < START_UP_SECONDS] or at_home
        return max(at_home, key=lambda process: process.started, default=None)


def _with_wait(signal: Signal, session: str, facts: Facts, run: Run | None) -> Signal:
    """No line marks the answer. An ask stands while a call that it fits has neither begun nor ended."""
    began, *tools = facts.hints.get(UNSTARTED, "0").split()
    asks = (ask for ask in run.asks if ask.time >= float(began)) if run else ()
    for ask in asks:
        if tool := next((tool for tool in tools if _fits(ask, tool, session)), None):
            return replace(
                signal, via="side log", status="waiting", waiting_for="permission", tool=tool, since=ask.time
            )
    return signal


def _fits(ask: Ask, tool: str, session: str) -> bool:
    if ask.permission in _ANY_TOOL:
        # It may be another subagent's, so a call that is about to end by itself gets the time to.
        return ask.session == session or time.time() - ask.time > BRIEF_CALL_SECONDS
    return ask.permission == ("edit" if tool in _EDITORS else tool)


def _permission(facts: Facts, owner: Process, rules: dict[str, Ruling]) -> Permission | None:
    if facts.hints.get(AGENT) == "plan":
        return None  # The database says so itself.
    if "--auto" in owner.command:
        return Permission("--auto", "bypass", owner.started, "command line")
    if "bash" not in rules:
        return None
    tier: Tier | None = None
    if rules["bash"].action == "allow":
        tier = "bypass"
    elif rules["bash"].action == "ask" and owner.command[1:2] == ("run",):
        tier = "refuses"
    elif rules["bash"].action == "ask":
        tier = "edits" if "edit" in rules and rules["edit"].action == "allow" else "asks"
    mode = ", ".join(f"{tool}: {ruling.action}" for tool, ruling in sorted(rules.items()))
    return Permission(mode, tier, max(ruling.time for ruling in rules.values()))
