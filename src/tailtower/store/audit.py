"""Who did what to which session, and how it went. It holds no text of a message."""

import sqlite3
import time

from tailtower.model.audit import Actor, AuditEntry
from tailtower.model.errors import TailtowerError


class Audit:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def begin(self, actor: Actor, action: str, session: str | None) -> int:
        """An action that cannot be noted is not carried out."""
        row = (time.time(), actor.name, actor.surface, action, session)
        try:
            return self._database.execute("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, 'begun')", row).lastrowid or 0
        except sqlite3.Error as error:
            raise TailtowerError(f"nothing was done, since the audit log cannot be written: {error}") from error

    def finish(self, entry: int, session: str | None, outcome: str) -> None:
        self._database.execute("UPDATE audit SET session = ?, outcome = ? WHERE entry = ?", (session, outcome, entry))

    def sessions(self) -> set[str]:
        return {row[0] for row in self._database.execute("SELECT DISTINCT session FROM audit WHERE session NOT NULL")}

    def newest(self, limit: int | None, session: str | None, since: float) -> list[AuditEntry]:
        """Oldest first."""
        rows = self._database.execute(
            """SELECT time, actor, surface, action, session, outcome FROM audit
            WHERE (?1 IS NULL OR session = ?1) AND time >= ?3 ORDER BY entry DESC LIMIT ?2""",
            (session, -1 if limit is None else limit, since),
        )
        return [AuditEntry(*row) for row in rows][::-1]
