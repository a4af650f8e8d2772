"""What a person has noted about sessions: nicknames, and how far each was seen."""

import contextlib
import sqlite3
from collections.abc import Iterator, Mapping

from tailtower.model.errors import TailtowerError
from tailtower.store.database import transaction


class Marks:
    """`seen` is the time of the newest event that was seen. Any process may write; `reload` finds out."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.nicknames: dict[str, str] = {}
        self.seen: dict[str, float] = {}
        self._database = database
        self.reload()

    def reload(self) -> set[str]:
        """Returns the sessions whose marks changed."""
        nicknames = dict(self._database.execute("SELECT session, nickname FROM nicknames"))
        seen = dict(self._database.execute("SELECT session, until FROM seen"))
        changed = {
            session for session, _ in (nicknames.items() ^ self.nicknames.items()) | (seen.items() ^ self.seen.items())
        }
        self.nicknames, self.seen = nicknames, seen
        return changed

    def name(self, session: str, nickname: str | None) -> set[str]:
        with self._saving():
            self._database.execute("DELETE FROM nicknames WHERE session = ?", (session,))
            if nickname is not None:
                self._database.execute("INSERT INTO nicknames VALUES (?, ?)", (session, nickname))
        return self.reload()

    def name_unnamed(self, nicknames: Mapping[str, str]) -> set[str]:
        with self._saving():
            self._database.executemany("INSERT OR IGNORE INTO nicknames VALUES (?, ?)", nicknames.items())
        return self.reload()

    def see(self, until: Mapping[str, float]) -> set[str]:
        news = {session: time for session, time in until.items() if self.seen.get(session) != time}
        if news:
            with self._saving():
                self._database.executemany("INSERT OR REPLACE INTO seen VALUES (?, ?)", news.items())
            self.seen |= news
        return set(news)

    @contextlib.contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            with transaction(self._database):
                yield
        except sqlite3.Error as error:
            raise TailtowerError(f"cannot save that: {error}") from error
