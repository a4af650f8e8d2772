"""What a person has noted about sessions: nicknames, and how far each was seen."""

import sqlite3
from collections.abc import Mapping

from tailtower.store.database import saving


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
        with saving(self._database):
            self._database.execute("DELETE FROM nicknames WHERE session = ?", (session,))
            if nickname is not None:
                self._database.execute("INSERT INTO nicknames VALUES (?, ?)", (session, nickname))
        return self.reload()

    def name_unnamed(self, nicknames: Mapping[str, str]) -> set[str]:
        with saving(self._database):
            self._database.executemany("INSERT OR IGNORE INTO nicknames VALUES (?, ?)", nicknames.items())
        return self.reload()

    def see(self, until: Mapping[str, float]) -> set[str]:
        news = {session: time for session, time in until.items() if self.seen.get(session) != time}
        if news:
            with saving(self._database):
                self._database.executemany("INSERT OR REPLACE INTO seen VALUES (?, ?)", news.items())
            self.seen |= news
        return set(news)
