"""The latest signal for each session, with a memory of processes that were seen and then missed."""

import logging
import time
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from tailtower.model.evidence import Facts, Signal
from tailtower.sources.source import Log
from tailtower.tower.catalog import Catalog

logger = logging.getLogger(__name__)


class Signals:
    def __init__(self) -> None:
        self.by_id: dict[str, Signal] = {}
        self._failing: set[str] = set()

    def read(self, catalog: Catalog, logs: Iterable[tuple[Log, Facts]]) -> set[str]:
        """Asks about `logs`, and hears whatever else a source knows. Returns the ids whose signal changed."""
        asked: dict[str, dict[Log, Facts]] = {name: {} for name in catalog.sources}
        for log, facts in logs:
            asked[log.source][log] = facts
        changed = set()
        for name, source_logs in asked.items():
            heard = self._hear(catalog, name, source_logs)
            if heard is not None:
                for native_id in heard.keys() | {log.native_id for log in source_logs}:
                    if self._note(log_id := f"{name}:{native_id}", heard.get(native_id)):
                        changed.add(log_id)
        return changed

    def _hear(self, catalog: Catalog, name: str, logs: Mapping[Log, Facts]) -> dict[str, Signal] | None:
        try:
            heard = catalog.sources[name].signals(catalog.roots[name], logs)
        except Exception as error:
            if name not in self._failing:
                logger.warning("cannot see the processes of %s: %r", name, error)
            self._failing.add(name)
            return None
        self._failing.discard(name)
        return heard

    def _note(self, log_id: str, signal: Signal | None) -> bool:
        previous = self.by_id.get(log_id)
        if signal is None and previous and previous.alive is not None:
            signal = replace(previous, alive=False)
        if signal is None:
            return self.by_id.pop(log_id, None) is not None
        if signal.alive is False:
            signal = replace(signal, gone=(previous and previous.gone) or time.time())
        self.by_id[log_id] = signal
        return signal != previous
