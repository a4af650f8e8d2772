"""File notifications. They only make the tower quicker: polling finds every change too."""

import asyncio
import contextlib
import errno
import logging
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from tailtower.model.errors import OwnWords

# Opening and closing are left out: tailtower's own reads would wake it.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]
RETRY_SECONDS = 10
logger = logging.getLogger(__name__)
# That a new folder below a watched one got no watch, watchdog tells only its log.
_inotify_log = logging.getLogger("watchdog.observers.inotify")


class Watcher(events.FileSystemEventHandler):
    """Calls `changed` on the event loop, with each path that changed."""

    def __init__(self, loop: asyncio.AbstractEventLoop, changed: Callable[[str], None]) -> None:
        self._loop, self._changed = loop, changed
        self._observer = Observer()
        self._watches: dict[tuple[Path, int], ObservedWatch | None] = {}
        self._unwatched: set[Path] = set()
        self._warned: set[Path] = set()
        self._retry_at = 0.0
        _inotify_log.addFilter(self._note_refusal)
        self._observer.start()

    @property
    def has_gaps(self) -> bool:
        """Whether some folder that should send notifications does not."""
        return bool(self._unwatched)

    def watch(self, folders: Mapping[Path, bool]) -> None:
        """Watches just these folders, each with or without those below it. Setting up a large tree blocks."""
        # A folder that was made again needs a new watch: it has another inode, or else the old watch has ended.
        living = {emitter.watch for emitter in self._observer.emitters if emitter.is_alive()}
        ended = {key for key, watch in self._watches.items() if watch and watch not in living}
        if self._unwatched and time.monotonic() >= self._retry_at:
            self._retry_at = time.monotonic() + RETRY_SECONDS
            again, self._unwatched = self._unwatched, set()
            ended |= {key for key in self._watches if key[0] in again}
        wanted = set()
        for folder in folders:
            with contextlib.suppress(OSError):
                wanted.add((folder, os.stat(folder).st_ino))
        for key in (self._watches.keys() - wanted) | ended:
            if watch := self._watches.pop(key):
                self._observer.unschedule(watch)
        for key in wanted - self._watches.keys():
            self._watches[key] = self._schedule(key[0], recursive=folders[key[0]])

    def watches(self, folder: Path) -> bool:
        return any(watch for (watched, _), watch in self._watches.items() if watched == folder)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            for path in filter(None, (event.dest_path, event.src_path)):
                self._loop.call_soon_threadsafe(self._changed, os.fsdecode(path))

    def close(self) -> None:
        _inotify_log.removeFilter(self._note_refusal)
        self._observer.stop()
        self._observer.join()

    def _schedule(self, folder: Path, recursive: bool) -> ObservedWatch | None:
        try:
            return self._observer.schedule(self, str(folder), recursive=recursive, event_filter=_CHANGES)
        except OSError as error:
            self._refused(folder, error)
            return None

    def _note_refusal(self, record: logging.LogRecord) -> bool:
        match record.args:
            case (bytes(path), OSError(errno=errno.ENOSPC | errno.EMFILE) as error):
                for folder, _ in list(self._watches):
                    if Path(os.fsdecode(path)).is_relative_to(folder):
                        self._refused(folder, error)
                return False
        return True

    def _refused(self, folder: Path, error: OSError) -> None:
        self._unwatched.add(folder)
        if folder not in self._warned:
            self._warned.add(folder)
            logger.warning(
                "no file notifications for %s, so it is polled: %s", OwnWords(folder), OwnWords(error.strerror)
            )
