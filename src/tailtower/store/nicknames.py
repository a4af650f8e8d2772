"""The names that a person gave to sessions."""

import sqlite3


def load_nicknames(database: sqlite3.Connection) -> dict[str, str]:
    return dict(database.execute("SELECT session, nickname FROM nicknames"))


def save_nickname(database: sqlite3.Connection, session: str, nickname: str | None) -> None:
    if nickname is None:
        database.execute("DELETE FROM nicknames WHERE session = ?", (session,))
    else:
        database.execute("INSERT OR REPLACE INTO nicknames VALUES (?, ?)", (session, nickname))
