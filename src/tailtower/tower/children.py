"""The agents that tailtower servers have started. Each has a small private file, so that every process knows."""

import contextlib
import os
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tailtower.config.folders import private_dir, write_private
from tailtower.model.evidence import Signal
from tailtower.processes.births import lives


class Child(msgspec.Struct):
    """Processes are a pid and its `birth`. `family` is the child, then all that were last seen below it."""

    server: tuple[int, float]
    family: list[tuple[int, float]]
    session: str | None
    signal: Signal


class Children:
    def __init__(self, data: Path) -> None:
        self.folder = data / "owned"
        self._signals: dict[str, Signal] = {}
        self._pids: set[int] = set()

    def write(self, name: str, child: Child) -> None:
        # A power cut ends the child too.
        write_private(private_dir(self.folder) / f"{name}.json", msgspec.json.encode(child), durable=False)

    def remove(self, name: str) -> None:
        with contextlib.suppress(OSError):
            (self.folder / f"{name}.json").unlink()

    def all(self) -> dict[str, Child]:
        children = {}
        with contextlib.suppress(OSError):
            for name in [name for name in os.listdir(self.folder) if name.endswith(".json")]:
                with contextlib.suppress(OSError, msgspec.DecodeError):
                    data = (self.folder / name).read_bytes()
                    children[name.removesuffix(".json")] = msgspec.json.decode(data, type=Child)
        return children

    def read(self) -> None:
        self._signals, self._pids = {}, set()
        # A session may have the file of an earlier child too. The living one comes last, and wins.
        for alive, child in sorted(((_lives(child), child) for child in self.all().values()), key=lambda one: one[0]):
            self._pids.update(pid for pid, _ in child.family if alive)
            if child.session:
                self._signals[child.session] = _signal(child, alive)

    def correct(self, source: str, heard: dict[str, Signal]) -> dict[str, Signal]:
        """A source's signals by native id, less its guesses that a child runs some other session, plus the files'."""
        if not (self._signals or self._pids):
            return heard
        heard = {
            native_id: signal for native_id, signal in heard.items() if signal.sure or signal.pid not in self._pids
        }
        for log_id, signal in self._signals.items():
            name, _, native_id = log_id.partition(":")
            if name == source and (signal.alive or native_id not in heard):
                heard[native_id] = signal
        return heard


def _lives(child: Child) -> bool:
    return any(pid == child.signal.pid and lives(pid, born) for pid, born in child.family)


def _signal(child: Child, alive: bool) -> Signal:
    if not alive:
        return replace(child.signal, alive=False, waiting_for=None)
    if lives(*child.server):
        return child.signal
    return Signal(via="process list", alive=True, pid=child.signal.pid, started=child.signal.started)
