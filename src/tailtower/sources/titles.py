"""An agent's status, from the title that it gives its tmux pane."""

import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec.structs import replace

from tailtower.model.evidence import Facts, Signal
from tailtower.processes.births import start_time
from tailtower.sources import panes

Status = Literal["busy", "waiting", "idle"]
MAY_GO_ON = "may go on"
"""A decoder sets this hint while its last turn has ended in a way that the agent often carries on from."""
GO_ON_SECONDS = 10 * 60
# A wait can last for hours, and each look starts a tmux client.
LONG_WAIT_SECONDS = 10
LONG_WAIT_LOOK_SECONDS = 3


class Look(NamedTuple):
    """`since` is when the title first said this, with the log at `written`."""

    status: Status | None
    written: float
    since: float
    at: float


class Titles:
    """`read` gives None for a title that is not the agent's."""

    def __init__(self, read: Callable[[str, Facts], Status | None]) -> None:
        self._read = read
        self._looks: dict[tuple[int, float | None], Look] = {}

    def add_to(self, signal: Signal, facts: Facts) -> Signal:
        if not (signal.alive and signal.pid):
            return signal
        process = signal.pid, signal.started
        in_doubt = MAY_GO_ON in facts.hints and time.time() - facts.written < GO_ON_SECONDS
        if process in self._looks and not (facts.turn_open or in_doubt):
            return replace(signal, sees_waits=self._looks[process].status is not None)
        status = self._status(process, facts)
        if status == "waiting" and (facts.turn_open or in_doubt):
            return replace(signal, via="pane title", status=status, waiting_for="permission", sees_waits=True)
        if status == "idle" and facts.turn_open:
            # A title trails the log. Dated before it, it closes a turn only once the log has been quiet for a while.
            return replace(signal, status=status, since=0.0, sees_waits=True)
        if status == "busy" and in_doubt:
            return replace(signal, status=status, since=facts.written + 0.001, sees_waits=True)
        return replace(signal, sees_waits=status is not None)

    def _status(self, process: tuple[int, float | None], facts: Facts) -> Status | None:
        now, last = time.monotonic(), self._looks.get(process)
        last = last if last and last.written == facts.written else None
        long_wait = last and last.status == "waiting" and now - last.since > LONG_WAIT_SECONDS
        if last and long_wait and now - last.at < LONG_WAIT_LOOK_SECONDS:
            return last.status
        if process not in self._looks:
            self._looks = {known: look for known, look in self._looks.items() if start_time(known[0]) is not None}
        status = self._read(panes.title_of(process[0]) or "", facts)
        self._looks[process] = Look(status, facts.written, last.since if last and last.status == status else now, now)
        return status
