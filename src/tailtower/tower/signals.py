"""The latest signal and notes for each session, with a memory of processes that were seen and then missed."""

import time
from collections.abc import Iterable

from msgspec.structs import replace

from tailtower.model.evidence import IDLE, Facts, Notes, Signal
from tailtower.sources.source import Log
from tailtower.tower.catalog import Catalog
from tailtower.tower.children import Children
from tailtower.tower.index import Index


class Signals:
    def __init__(self, catalog: Catalog, index: Index, children: Children) -> None:
        self.by_id: dict[str, Signal] = {}
        self.pushed: dict[str, Signal] = {}
        """What a driver knows at first hand. It beats the source's own reading."""
        self.notes: dict[str, Notes] = {}
        self._catalog, self._index, self._children = catalog, index, children

    def read(self, log_ids: Iterable[str], every_source: bool) -> set[str]:
        """Asks about these sessions, and hears whatever else their sources know. Returns the ids with a new signal."""
        changed = set()
        if every_source:
            self._children.read()
        for name, logs in self._by_source(log_ids, every_source).items():
            with self._catalog.guarded(name, "see its processes"):
                heard = self._catalog.sources[name].signals(self._catalog.roots[name], logs)
                heard = self._children.correct(name, heard)
                for native_id in heard.keys() | {log.native_id for log in logs}:
                    log_id = f"{name}:{native_id}"
                    if self._remember(log_id, self.pushed.get(log_id) or heard.get(native_id)):
                        changed.add(log_id)
        return changed

    def read_notes(self, log_ids: Iterable[str]) -> set[str]:
        """Returns the ids with new notes. Old ones stand if nothing is said: a command line goes with its process."""
        changed = set()
        for name, logs in self._by_source(log_ids, every_source=False).items():
            with self._catalog.guarded(name, "read its side files"):
                for native_id, notes in self._catalog.sources[name].notes(self._catalog.roots[name], logs).items():
                    if self.notes.get(log_id := f"{name}:{native_id}") != notes:
                        self.notes[log_id] = notes
                        changed.add(log_id)
        return changed

    def log_gone(self, log_id: str) -> None:
        name, _, native_id = log_id.partition(":")
        with self._catalog.guarded(name, "forget a session"):
            self._catalog.sources[name].forget(native_id)

    def forget_absent(self) -> None:
        """Of sessions with no log. What still holds of one is heard again at the next reading."""
        for known in (self.by_id, self.notes):
            for log_id in known.keys() - self._index.logs.keys() - self.pushed.keys():
                del known[log_id]

    def _by_source(self, log_ids: Iterable[str], every_source: bool) -> dict[str, dict[Log, Facts]]:
        asked: dict[str, dict[Log, Facts]] = {name: {} for name in self._catalog.sources if every_source}
        for log_id in log_ids:
            log = self._index.logs[log_id]
            asked.setdefault(log.source, {})[log] = self._index.entries[log_id].summary.facts
        return asked

    def _remember(self, log_id: str, signal: Signal | None) -> bool:
        previous = self.by_id.get(log_id)
        if signal is None and previous and previous.alive is not None:
            signal = replace(previous, alive=False)
        if signal is None:
            return self.by_id.pop(log_id, None) is not None
        if signal.status == "menu" and previous:
            signal = replace(signal, idle_at=previous.since if previous.status in IDLE else previous.idle_at)
        if signal.alive is False:
            gone = (previous and previous.gone) or time.time()
            died = (gone if previous.alive else previous.died) if previous else None
            signal = replace(signal, gone=gone, died=died)
        self.by_id[log_id] = signal
        return signal != previous
