"""Which terminal shows a thread that the daemon writes. Nothing records it, so it is told only when one alone fits."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from tailtower.processes.births import start_time
from tailtower.sources.asking import Asked
from tailtower.sources.panes import title_of
from tailtower.sources.processes import START_SLACK_SECONDS, Process, ProcessList, without_launchers

PROGRAM = r"(?:^|[\\/])codex(?:-acp)?(?:\.exe)?$"
LIST_SECONDS = 0.9
LONGEST_PAUSE_SECONDS = 30
_NO_TERMINAL = frozenset(
    ("app-server", "exec", "e", "exec-server", "mcp-server", "queue", "review", "sandbox", "--no-daemon")
)


class Thread(NamedTuple):
    id: str
    cwd: str | None
    written: float
    title: str | None


class Listing(NamedTuple):
    began: float
    terminals: list[Process]


class Changed(NamedTuple):
    """When a thread was first seen as it now is."""

    thread: Thread
    at: float


class Terminals:
    def __init__(self) -> None:
        self.held: dict[str, Thread] = {}
        """The threads that the daemon has loaded. It keeps one for a while after its terminal has left it."""
        self._processes = ProcessList(PROGRAM)
        self._running = Asked(self._list, LIST_SECONDS)
        self._links: dict[str, Process] = {}
        self._left: dict[str, float] = {}
        self._due: dict[str, float] = {}
        self._changed: dict[str, Changed] = {}
        self._writers: dict[str, int] = {}

    def pid_of(self, thread: Thread) -> int | None:
        linked, now = self._links.get(thread.id), time.monotonic()
        if linked and now >= self._due[thread.id]:
            self._due[thread.id] = now + LIST_SECONDS
            if start_time(linked.pid) != linked.started:
                self._unlink(thread.id)
        if thread.id not in self._links and not self.has_left(thread):
            self._search_if_due(thread, now)
        return self._links[thread.id].pid if thread.id in self._links else None

    def has_left(self, thread: Thread) -> bool:
        """Whether its terminal quit or moved on, and nothing has happened in it since."""
        return self._left.get(thread.id) == thread.written

    def forget(self, thread_id: str, writer: int | None) -> None:
        """For a thread that the daemon does not hold. Its `writer` is no client of the daemon."""
        for known in (self.held, self._links, self._left, self._due, self._changed, self._writers):
            known.pop(thread_id, None)
        if writer:
            self._writers[thread_id] = writer

    def _list(self) -> Listing:
        began, found = time.monotonic(), self._processes.read()
        return Listing(began, without_launchers([one for one in found if _NO_TERMINAL.isdisjoint(one.command[1:])]))

    def _search_if_due(self, thread: Thread, now: float) -> None:
        last = self._changed.get(thread.id)
        if last is None or last.thread != thread:
            last = self._changed[thread.id] = Changed(thread, now)
            self._due[thread.id] = min(self._due.get(thread.id, now), now)
        due = self._due[thread.id]
        # An older list may lack the very terminal that began the thread.
        if now >= due and (listed := self._running.latest()) and listed.began >= due:
            # A pane's title may trail the index, so it is tried again, ever more rarely.
            self._due[thread.id] = now + min(now - last.at, LONGEST_PAUSE_SECONDS)
            found = self._candidates(thread, [one for one in listed.terminals if one.pid not in self._writers.values()])
            if len(found) == 1:
                self._link(thread.id, found[0])

    def _candidates(self, thread: Thread, running: Sequence[Process]) -> list[Process]:
        titles = {process: title_of(process.pid) for process in _fitting(thread, running)}
        if showing := [process for process, title in titles.items() if _shows(title, thread)]:
            return showing
        rivals = [other for other in self.held.values() if other.id != thread.id and not self.has_left(other)]
        found = [process for process, title in titles.items() if not any(_shows(title, one) for one in rivals)]
        found = [process for process in found if process not in self._links.values()] or found
        return [] if any(self._contests(rival, thread, found) for rival in rivals) else found

    def _contests(self, rival: Thread, thread: Thread, terminals: Sequence[Process]) -> bool:
        if rival.id not in self._links:
            return bool(_fitting(rival, terminals))
        # A terminal that goes on to a new thread leaves an older one behind.
        return self._links[rival.id] in terminals and rival.written >= thread.written

    def _link(self, thread_id: str, terminal: Process) -> None:
        for other_id in [other_id for other_id, process in self._links.items() if process == terminal]:
            self._unlink(other_id)
        self._links[thread_id], self._due[thread_id] = terminal, 0

    def _unlink(self, thread_id: str) -> None:
        del self._links[thread_id]
        self._left[thread_id] = self.held[thread_id].written


def _fitting(thread: Thread, running: Sequence[Process]) -> list[Process]:
    named = [process for process in running if thread.id in process.command and "resume" in process.command]
    latest = thread.written + START_SLACK_SECONDS
    return named or [one for one in running if one.cwd == thread.cwd and one.started <= latest]


def _shows(pane_title: str | None, thread: Thread) -> bool:
    """The parts are a spinner or a mark, the thread's title, which may be cut short, and the folder."""
    parts = (pane_title or "").split(" | ")
    if len(parts) < 2 or not thread.title:
        return False
    shown = parts[-2][2:] if "\u2800" <= parts[-2][:1] <= "\u28ff" else parts[-2]
    stem = shown.removesuffix("...").removesuffix("…")
    return shown == thread.title or (stem != shown and thread.title.startswith(stem))
