"""Which terminal shows a thread that the daemon writes. Nothing records it, so it is told only when one alone fits."""

from collections.abc import Sequence
from typing import NamedTuple

from tailtower.sources.panes import title_of
from tailtower.sources.processes import Process, start_time

_OTHER_COMMANDS = frozenset(("app-server", "exec", "e", "exec-server", "mcp-server", "queue", "review", "sandbox"))


class Thread(NamedTuple):
    id: str
    cwd: str | None
    written: float
    title: str | None


class Terminals:
    def __init__(self) -> None:
        self.held: dict[str, Thread] = {}
        """The threads that the daemon has loaded. It keeps one for a while after its terminal has left it."""
        self._links: dict[str, Process] = {}
        self._left: dict[str, float] = {}

    def linked(self, thread: Thread) -> Process | None:
        process = self._links.get(thread.id)
        if process and start_time(process.pid) != process.started:
            self._unlink(thread.id)
        return self._links.get(thread.id)

    def has_left(self, thread: Thread) -> bool:
        """Whether its terminal quit or moved on, and nothing has happened in it since."""
        return self._left.get(thread.id) == thread.written

    def forget(self, thread_id: str) -> None:
        for known in (self.held, self._links, self._left):
            known.pop(thread_id, None)

    def link(self, thread: Thread, running: Sequence[Process]) -> Process | None:
        fitting = [] if self.has_left(thread) else _candidates(thread, running)
        shown = {process: title_of(process.pid) for process in fitting}
        found = [process for process, title in shown.items() if title and thread.title and _shows(title, thread.title)]
        if not found:
            taken = {self._links[other] for other in self._links if other != thread.id}
            rivals = [other for other in self.held.values() if other.id != thread.id and not self.has_left(other)]
            found = [process for process in fitting if process not in taken]
            if any(other.id not in self._links and _candidates(other, found) for other in rivals):
                found = [process for process in found if thread.id in process.command]
        if len(found) != 1:
            return self._links.get(thread.id)
        for other in [other for other, process in self._links.items() if process == found[0] and other != thread.id]:
            self._unlink(other)
        self._links[thread.id] = found[0]
        return found[0]

    def _unlink(self, thread_id: str) -> None:
        del self._links[thread_id]
        self._left[thread_id] = self.held[thread_id].written


def _candidates(thread: Thread, running: Sequence[Process]) -> list[Process]:
    terminals = [process for process in running if _OTHER_COMMANDS.isdisjoint(process.command[1:])]
    named = [process for process in terminals if thread.id in process.command and "resume" in process.command]
    # Start times are known to within a second only.
    return named or [p for p in terminals if p.cwd == thread.cwd and p.started <= thread.written + 1]


def _shows(pane_title: str, title: str) -> bool:
    """The parts are a spinner or mark, the title, which may be cut short, and the folder."""
    parts = pane_title.split(" | ")[:-1]
    shown = parts[-1] if parts else ""
    shown = shown[2:] if "\u2800" <= shown[:1] <= "\u28ff" else shown
    stem = shown.removesuffix("...").removesuffix("…")
    return shown == title or (stem != shown and title.startswith(stem))
