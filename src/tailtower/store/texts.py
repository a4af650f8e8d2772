"""The search index: passages of text, their words, and how far each log was read for them.

Any process may write. A log's passages and its cursor change in one transaction, and only from the cursor that the
reader started at, so neither a kill nor a second writer loses or doubles any.
"""

import contextlib
import json
import sqlite3
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from tailtower.model.search import SearchKind
from tailtower.store.database import connect_shared, transaction

FILE_NAME = "search-1.db"
# A passage's key is its second and then a serial number, so the words' own order is the order in time.
SERIAL_BITS = 31
LAST_SECOND = 2**32 - 2
_SCHEMA = """BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS logs (
    key INTEGER PRIMARY KEY, id TEXT UNIQUE, version TEXT, entry BLOB, progress BLOB, serial INTEGER);
CREATE INDEX IF NOT EXISTS versions ON logs (serial, id, version);
CREATE TABLE IF NOT EXISTS passages (
    key INTEGER PRIMARY KEY, log INTEGER, seq INTEGER, kind TEXT, time REAL, text TEXT, words TEXT);
CREATE INDEX IF NOT EXISTS passages_by_event ON passages (log, seq);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii);
INSERT INTO words (words, rank) VALUES ('automerge', 12);
CREATE TABLE IF NOT EXISTS counts AS SELECT 0 AS serial, 0 AS removals;
COMMIT"""
# The file is sound after these. Any other error means damage.
_PASSING = ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN", "READONLY", "NOMEM", "PROTOCOL", "PERM")

Candidate = tuple[str, int, SearchKind, float, bytes]


class Passage(NamedTuple):
    """`words` are indexed in place of `text`, where those differ."""

    seq: int
    kind: SearchKind
    time: float
    text: str
    words: str | None


class TextChange(Struct):
    """`saved` is the entry and progress after a read, and `base` those before it: None for a whole read."""

    log_id: str
    version: str
    base: tuple[bytes, bytes] | None
    saved: tuple[bytes, bytes]
    passages: list[Passage] = []
    replaced: set[int] = set()
    inherited_before: int = 0


def is_damage(error: Exception) -> bool:
    name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
    return isinstance(error, sqlite3.Error) and not name.startswith(_PASSING)


@contextlib.contextmanager
def open_texts(path: Path) -> Iterator["Texts"]:
    """An index that is there already. One that was just switched off must not be made again."""
    path.stat()
    with contextlib.closing(Texts(path)) as texts:
        yield texts


class Texts:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._database = connect_shared(path)
        self._run = self._database.execute
        try:
            self._run("PRAGMA secure_delete = ON")
            self._run("PRAGMA wal_autocheckpoint = 4000")  # Each checkpoint waits for the disk.
            if not self._run("SELECT 1 FROM sqlite_master WHERE name = 'counts'").fetchall():
                self._database.executescript(_SCHEMA)
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def commits(self) -> int:
        """It changes whenever another connection has written."""
        return int(self._run("PRAGMA data_version").fetchone()[0])

    def versions(self) -> dict[str, str]:
        return dict(self._run("SELECT id, version FROM logs"))

    def versions_after(self, serial: int) -> list[tuple[int, str, str]]:
        """The serial number, id and version of each log that was written since, in that order."""
        return self._run("SELECT serial, id, version FROM logs WHERE serial > ? ORDER BY serial", (serial,)).fetchall()

    def count(self) -> int:
        return int(self._run("SELECT count(*) FROM logs").fetchone()[0])

    def saved(self, log_id: str) -> tuple[bytes, bytes] | None:
        query = "SELECT entry, progress FROM logs WHERE id = ?"
        row: tuple[bytes, bytes] | None = self._run(query, (log_id,)).fetchone()
        return row

    def removals(self) -> int:
        """How often text was taken out whose words are still in the file, until `scrub`."""
        return int(self._run("SELECT removals FROM counts").fetchone()[0])

    def candidates(
        self, tokens: Sequence[str], kinds: Collection[str], logs: Collection[str] | None, since: float, until: float
    ) -> Generator[Candidate, None, None]:
        """Newest first: the log, seq, kind, time and text of passages in which each token starts a word."""
        key = "words.rowid" if tokens else "passages.key"
        yield from self._run(
            f"""SELECT id, seq, kind, time, CAST(text AS BLOB)
            FROM {"words CROSS JOIN passages ON passages.key = words.rowid" if tokens else "passages"}
            CROSS JOIN logs ON logs.key = log
            WHERE {"words.words MATCH ?1 AND" if tokens else ""} {key} >= ?2 AND {key} < ?3 AND time BETWEEN ?4 AND ?5
            AND kind IN (SELECT value FROM json_each(?6))
            AND (?7 IS NULL OR +log IN (SELECT key FROM logs WHERE id IN (SELECT value FROM json_each(?7))))
            ORDER BY {key} DESC""",
            (
                " ".join(f'"{token}"*' for token in tokens),
                *(_first_key(since), _first_key(until) + (1 << SERIAL_BITS), since, until),
                json.dumps(list(kinds)),
                None if logs is None else json.dumps(list(logs)),
            ),
        )

    def write(self, changes: Iterable[TextChange]) -> None:
        with transaction(self._database):
            serial, rows = self._run("SELECT serial FROM counts").fetchone()[0], []
            for change in changes:
                if change.base is None or change.base == self.saved(change.log_id):
                    log, new = self._make_room(change, serial := serial + 1)
                    for passage in new:
                        serial += 1
                        rows.append((_first_key(passage.time) | serial % (1 << SERIAL_BITS), log, *passage))
            rows.sort()  # FTS5 starts a new segment whenever a key is lower than the last.
            self._database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            words = ((row[0], row[5] if row[6] is None else row[6]) for row in rows)
            self._database.executemany("INSERT INTO words (rowid, tokens) VALUES (?, ?)", words)
            self._run("UPDATE counts SET serial = ?", (serial,))

    def forget(self, log_ids: Iterable[str]) -> None:
        with transaction(self._database):
            keys = []
            for log_id in log_ids:
                for (log,) in self._run("SELECT key FROM logs WHERE id = ?", (log_id,)).fetchall():
                    keys += [key for (key,) in self._run("SELECT key FROM passages WHERE log = ?", (log,))]
                    self._run("DELETE FROM logs WHERE key = ?", (log,))
            self._delete(keys)
            self._run("UPDATE counts SET removals = removals + 1")

    def scrub(self) -> None:
        """FTS5 only marks words as deleted until its segments are merged, and the journal holds old pages."""
        if removals := self.removals():
            self._run("INSERT INTO words (words) VALUES ('optimize')")
            if not self._run("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                self._run("UPDATE counts SET removals = 0 WHERE removals = ?", (removals,))

    def _make_room(self, change: TextChange, serial: int) -> tuple[int, Collection[Passage]]:
        """Saves the cursor, and deletes what no longer holds. Returns the log's key and the passages that it lacks."""
        log = self._run(
            "INSERT OR REPLACE INTO logs VALUES ((SELECT key FROM logs WHERE id = ?1), ?1, ?2, ?3, ?4, ?5)",
            (change.log_id, change.version, *change.saved, serial),
        ).lastrowid
        stored = "SELECT key, seq, kind, time, text, words FROM passages WHERE log = ?"
        if change.base is None:
            old = self._run(stored, (log,)).fetchall()
        else:
            old = self._run(f"{stored} AND seq < ?", (log, change.inherited_before)).fetchall()
            for seq in change.replaced:
                old += self._run(f"{stored} AND seq = ?", (log, seq))
        new = {passage.seq: passage for passage in change.passages}
        stale = set()
        for key, *passage in old:
            if new.get(passage[0]) == tuple(passage):
                del new[passage[0]]
            else:
                stale.add(key)
        self._delete(stale)
        if stale and change.base is None:  # The log was rewritten, perhaps to take something out.
            self._run("UPDATE counts SET removals = removals + 1")
        return log or 0, new.values()

    def _delete(self, keys: Iterable[int]) -> None:
        ordered = sorted(keys)
        stored = "SELECT key, coalesce(words, text) FROM passages WHERE key = ?"
        words = (self._run(stored, (key,)).fetchone() for key in ordered)
        self._database.executemany("INSERT INTO words (words, rowid, tokens) VALUES ('delete', ?, ?)", words)
        self._database.executemany("DELETE FROM passages WHERE key = ?", ((key,) for key in ordered))


def _first_key(time: float) -> int:
    return int(min(time, LAST_SECOND) if time > 0 else 0) << SERIAL_BITS
