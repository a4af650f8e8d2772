"""SQLite databases that hold many sessions, in rows that are updated in place. The queries are the source's."""

import contextlib
import threading
import time
import zlib
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tailtower.model.evidence import Facts
from tailtower.sources import files
from tailtower.sources.files import Records
from tailtower.sources.source import Log, Source
from tailtower.sources.tables import Group, Listed, Tables
from tailtower.tower.readers.base import Cursor, NotReadyError, OpenLog, Reader, Stamp
from tailtower.tower.readers.connection import Files, Snapshot, snapshot

USUAL_GROUP_BYTES = 8000
# A commit shows a moment after its last write to a file, so files that look the same are doubted for a while.
# The looks grow rarer: as root, SQLite sets the files' owner at each one, which is itself a notification.
DOUBT_SECONDS = 2
COMMIT_TRUST_SECONDS = 0.008
FRESH_SECONDS = 0.002
LOCKED_PAUSE_SECONDS = 0.1


class Rows:
    """A cursor's `offset` counts settled groups, and `inner` the records taken of the next.

    Its `key` is a checksum of those records' names, and then the source's place before that group.
    """

    def __init__(self, tables: Tables, opened: Snapshot, session: str) -> None:
        self._tables, self._opened, self._session = tables, opened, session
        self._reached = Cursor()

    def read_facts(self, facts: Facts) -> None:
        self._tables.read_facts(self._opened.select, self._session, facts)

    def seal(self, cursor: Cursor) -> str:
        if cursor == self._reached:
            return "whole"
        select, place = self._opened.select, _place(cursor)
        group = next(self._tables.groups(select, self._session, place), Group([], None))
        return "whole" if self._tables.intact(select, self._session, place) and _fits(cursor, group) else "broken"

    def records(self, cursor: Cursor) -> Iterator[tuple[Records, Cursor]]:
        batch: Records = []
        size = 0
        for group in self._tables.groups(self._opened.select, self._session, _place(cursor)):
            if not _fits(cursor, group):
                raise NotReadyError  # It changed since its seal was checked.
            new = [record for _, record in group.records[cursor.inner :]]
            batch += new
            size += sum(map(len, new))
            if group.after is None:
                cursor = Cursor(cursor.offset, len(group.records), _key(group.records, _place(cursor)))
            else:
                cursor = Cursor(cursor.offset + 1, 0, _key([], group.after))
            if size >= files.CHUNK:
                yield self._confirmed(batch, cursor)
                batch, size = [], 0
        yield self._confirmed(batch, cursor)

    def _confirmed(self, batch: Records, cursor: Cursor) -> tuple[Records, Cursor]:
        self._opened.confirm()
        self._reached = cursor
        return batch, cursor


class Survey:
    """The sessions of one database, as last seen. `unreported` have changed since a notification last asked."""

    def __init__(self, tables: Tables, path: str) -> None:
        self.sessions: dict[str, Listed] = {}
        self.unreported: set[str] = set()
        self.inode = 0
        self._tables, self._path = tables, path
        self._mark: object = None
        self._files: Files | None = None
        self._asked_at = self._changed_at = self._trusted_until = 0.0
        self._is_whole = self._is_locked = False

    @property
    def is_fresh(self) -> bool:
        return not self._is_locked and time.monotonic() < min(self._trusted_until, self._asked_at + FRESH_SECONDS)

    def update(self, whole: bool) -> None:
        """Unless `whole`, it looks only at the sessions that the database names as changed."""
        found, now = Files.at(self._path), time.monotonic()
        self._asked_at = now
        if found != self._files:
            self._files, self._changed_at, self._trusted_until = found, now, 0
        if now < self._trusted_until and self._is_locked:
            raise NotReadyError  # One wait for the lock serves all its sessions.
        if now < self._trusted_until and (not whole or (self._is_whole and self._trusted_until == float("inf"))):
            return
        try:
            has_news = self._look(found, whole)
        except NotReadyError:
            self._is_locked, self._trusted_until = True, time.monotonic() + LOCKED_PAUSE_SECONDS
            raise
        age = now - self._changed_at
        is_old = time.time() - max(file.modified if file else 0 for file in found) / 1e9 > DOUBT_SECONDS
        self._is_locked = False
        trust = float("inf") if is_old or age > DOUBT_SECONDS else age + COMMIT_TRUST_SECONDS * has_news
        self._trusted_until = time.monotonic() + trust

    def _look(self, found: Files, whole: bool) -> bool:
        if found.database is None:
            self.unreported.update(self.sessions)
            self.sessions, self._mark = {}, None
            return True
        with snapshot(self._path, self._tables.allowed) as opened:
            goes_on = not whole and found.database.inode == self.inode
            mark, changed = self._tables.changes(opened.select, self._mark if goes_on else None)
            listed = self._tables.sessions(opened.select, changed) if changed != [] else {}
            opened.confirm()
        for native_id in self.sessions.keys() | listed.keys() if changed is None else changed:
            if listed.get(native_id) != self.sessions.pop(native_id, None) and self.inode:
                self.unreported.add(native_id)
        self.sessions.update(listed)
        self._mark, self._is_whole, self.inode = mark, changed is None, found.database.inode
        return changed != []


class DatabaseReader(Reader):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._tables = source.tables()
        self._surveys: dict[str, Survey] = {}
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def open(self, log: Log) -> Iterator[Rows]:
        with snapshot(log.path, self._tables.allowed) as opened:
            yield Rows(self._tables, opened, log.native_id)

    def read_facts(self, opened: OpenLog, facts: Facts) -> None:
        assert isinstance(opened, Rows)
        opened.read_facts(facts)

    def logs_in(self, file: Log, changed_only: bool) -> list[Log]:
        with self._lock:
            is_new = file.path not in self._surveys
            survey = self._survey(file.path, whole=not changed_only)
            wanted = survey.unreported if changed_only and not is_new else survey.sessions
            survey.unreported, sessions = set(), survey.sessions
            # One that was deleted is named too, so that it is found to be gone.
            parents = ((name, sessions[name].parent if name in sessions else None) for name in wanted)
            return [replace(file, native_id=name, parent=parent) for name, parent in parents]

    def stamp(self, log: Log) -> Stamp | None:
        with self._lock:
            survey = self._surveys.get(log.path)
            if not (survey and survey.is_fresh):  # A sweep asks about every session in turn.
                survey = self._survey(log.path, whole=False)
            found = survey.sessions.get(log.native_id)
        return found and Stamp(found.groups * USUAL_GROUP_BYTES, found.modified, found.version)

    def unread(self, stamp: Stamp, cursor: Cursor) -> int:
        return max(0, stamp.size - cursor.offset * USUAL_GROUP_BYTES)

    def _survey(self, path: str, whole: bool) -> Survey:
        survey = self._surveys.get(path) or self._surveys.setdefault(path, Survey(self._tables, path))
        survey.update(whole)
        return survey


def _key(taken: Sequence[tuple[str, object]], place: str) -> str:
    return f"{zlib.crc32(' '.join(name for name, _ in taken).encode())} {place}"


def _place(cursor: Cursor) -> str:
    return cursor.key.partition(" ")[2]


def _fits(cursor: Cursor, group: Group) -> bool:
    return not cursor.inner or cursor.key == _key(group.records[: cursor.inner], _place(cursor))
