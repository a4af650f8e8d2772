"""The tower's parts, and how a change in a log or a signal travels through them."""

import asyncio
import contextlib
import sqlite3
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from tailtower.config.folders import cache_dir, data_dir
from tailtower.config.schema import Config
from tailtower.model.events import Event
from tailtower.model.evidence import Signal
from tailtower.model.session import Attention
from tailtower.model.updates import NewEvent, Reset, SessionGone
from tailtower.sources.source import Log, Surroundings
from tailtower.store import texts
from tailtower.store.endings import Endings
from tailtower.store.marks import Marks
from tailtower.tower.announcer import Announcer
from tailtower.tower.board import Board
from tailtower.tower.catalog import Catalog, preferred
from tailtower.tower.children import Children
from tailtower.tower.collisions import Collisions
from tailtower.tower.hub import Hub
from tailtower.tower.index import Index
from tailtower.tower.portrait import Portraits
from tailtower.tower.records import Records
from tailtower.tower.search.indexer import Indexer
from tailtower.tower.signals import Signals
from tailtower.tower.workspaces import Workspaces
from tailtower.workspace.projects import Projects

# A scan of more logs than this is announced as progress, not session by session.
ANNOUNCED_SCAN = 20
LONGEST_BURST = 2000
# A long sweep makes way for requests and live updates, each of which takes several turns of the loop.
SWEEP_SLICE_SECONDS, SWEEP_REST_SECONDS = 0.01, 0.002
T = TypeVar("T")


class Upkeep:
    """It reads when asked to, and `Lookout` keeps it current. Given a `sandbox`, it reads and writes there alone.

    Only a `searching` tower indexes text.
    """

    def __init__(self, config: Config, sandbox: Path | None = None, searching: bool = False) -> None:
        surroundings = Surroundings(sandbox, {}) if sandbox else Surroundings.real()
        self._sandboxed = sandbox is not None
        self.catalog = Catalog(surroundings, {} if sandbox else config.sources, {} if sandbox else config.agents)
        self._sources = self.catalog.sources
        self.records = Records(sandbox or cache_dir(), sandbox or data_dir())
        self.index = Index(self._sources, self.records, config.prices, self)
        self.indexer = Indexer(self.index, (sandbox or cache_dir()) / texts.FILE_NAME, searching)
        self.children = Children(sandbox or data_dir())
        self.signals, self.hub = Signals(self.catalog, self.index, self.children), Hub()
        self.endings = Endings(self.records.durable)
        self.board = Board(self.index, self.signals, self.endings)
        self._marks, self._collisions = Marks(self.records.durable), Collisions(self.index, self.board)
        projects = Projects(self.index.refs)
        self.portraits = Portraits(
            self._sources, self.index, self.board, self.signals.notes, projects, self._marks, self._collisions
        )
        self._announcer = Announcer(self.hub, self.board, self.portraits)
        self.workspaces = Workspaces(self.catalog, self.index, self.portraits, config.files)
        self.index.reconcile(self.catalog.scan())
        self.indexer.switch(config.search.index)
        for log_id in self.index.entries:
            self.board.place(log_id)
        self.signals.read(self.index.entries, every_source=True)
        self.signals.read_notes(self.index.entries)
        self.board.review(self.index.entries, time.time())

    def configure(self, config: Config) -> None:
        self.workspaces.settings = config.files
        self.indexer.switch(config.search.index)
        if config.prices != self.index.backlog.overrides:
            self.index.set_prices(config.prices)
        self.catalog.configure({} if self._sandboxed else config.sources)

    async def close(self) -> None:
        self._announcer.close()
        self.hub.close()
        await self.index.backlog.close()
        await self.indexer.close()
        await self.records.save()
        self.records.close()

    def review(self, log_ids: Iterable[str]) -> None:
        """Reads these sessions' signals again, and announces whatever state has changed."""
        asked = [log_id for log_id in log_ids if log_id in self.index.entries]
        self._announcer.announce(self._judge_anew(asked, every_source=True) | self._collisions.update(time.time()))

    def reread(self, log_id: str) -> None:
        """Its log and its signals, as they are this instant."""
        if log := self.index.logs.get(log_id):
            self.index.refresh(log)
        self.review([log_id])

    def announce(self, log_id: str) -> None:
        """Tells subscribers of a change in how a session can be steered."""
        self._announcer.announce([log_id] if log_id in self.board.verdicts else [])

    def set_signal(self, log_id: str, signal: Signal | None) -> None:
        """A driver's first-hand word on a process, until it takes that back with None."""
        _set(self.signals.pushed, log_id, signal)
        self.reread(log_id)

    def set_wait(self, log_id: str, wait: Attention | None) -> None:
        _set(self.board.waits, log_id, wait)
        self.reread(log_id)

    def sweep(self) -> None:
        """Looks at every log, signal and side file, for what no notification told of."""
        for _ in self.sweep_in_steps():
            pass

    async def sweep_gently(self) -> None:
        rested = time.monotonic()
        for _ in self.sweep_in_steps():
            if time.monotonic() - rested > SWEEP_SLICE_SECONDS:
                await asyncio.sleep(SWEEP_REST_SECONDS)
                rested = time.monotonic()

    def sweep_in_steps(self) -> Iterator[None]:
        """Other work may run between any two."""
        before, found = dict(self.index.logs), dict[str, Log]()
        yield from self.catalog.scan_into(found)
        # The scan may have passed their folders before they came.
        noticed = [log for log_id, log in self.index.logs.items() if before.get(log_id) is not log]
        found |= {log.id: preferred(found.get(log.id), log) for log in noticed}
        yield from self.index.reconcile_in_steps(found)
        self.index.close_idle()
        self.signals.forget_absent()
        signalled = self.signals.read(self.index.entries, every_source=True)
        self._announcer.announce(
            self.signals.read_notes(self.index.entries) | self.board.review(signalled, time.time())
        )
        with contextlib.suppress(sqlite3.Error):  # The next sweep tries again.
            self._announcer.announce(self._marks.reload())

    def log_changed(self, log_id: str, events: list[Event] | None) -> None:
        self.indexer.log_changed(log_id)
        if events is None or len(events) > LONGEST_BURST or (events and not self.hub.is_wanted(log_id)):
            self.hub.publish(Reset(log_id), only_for=log_id)
        else:
            for event in {event.seq: event for event in events}.values():
                self.hub.publish(NewEvent(log_id, event), only_for=log_id)
        changed = {log_id, *self.board.place(log_id)}
        # A process that is known to be at work needs no fresh look for each line that it writes.
        signal, turn = self.signals.by_id.get(log_id), self.index.entries[log_id].summary.work.turn
        if signal and signal.alive and signal.status in ("busy", None) and turn and turn.ended is None:
            changed |= self.board.review([log_id], time.time())
        else:
            changed |= self._judge_anew([log_id], every_source=False)
        scan = self.index.backlog.progress
        if events is None and scan and scan.logs_total > ANNOUNCED_SCAN:
            changed = {one for one in changed if one in self.board.unsettled or one in self.hub.followed}
        self._announcer.announce(changed)

    def log_gone(self, log_id: str) -> None:
        self.indexer.log_gone(log_id)
        if log_id in self.board.verdicts:
            self.signals.log_gone(log_id)
            relatives = self.board.remove(log_id)
            self.hub.publish(SessionGone(log_id))
            self._announcer.announce(self.board.review(relatives, time.time()).union(relatives))

    def _judge_anew(self, log_ids: list[str], every_source: bool) -> set[str]:
        signalled = self.signals.read(log_ids, every_source)
        return self.signals.read_notes(log_ids) | self.board.review([*log_ids, *signalled], time.time())


def _set(values: dict[str, T], key: str, value: T | None) -> None:
    if value is None:
        values.pop(key, None)
    else:
        values[key] = value
