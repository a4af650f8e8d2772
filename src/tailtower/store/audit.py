"""Who did what to which session, and how it went. It holds no text of a message."""

import contextlib
import logging
import sqlite3
import time
from collections.abc import Iterator
from getpass import getuser

from tailtower.model.actions import Receipt
from tailtower.model.audit import Actor, AuditEntry
from tailtower.model.errors import BadRequestError, ForbiddenError, NotFoundError, ObstacleError, TailtowerError

logger = logging.getLogger(__name__)


def own_account() -> Actor:
    """Who acts by a command."""
    return Actor("cli", getuser())


class Audit:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @contextlib.contextmanager
    def noting(self, actor: Actor, action: str) -> Iterator[Receipt]:
        """Around an action. The receipt takes its session and outcome."""
        entry, noted, failure = self.begin(actor, action, None), Receipt(session=None), None
        try:
            yield noted
        except ObstacleError as error:
            failure = str(error.obstacle)
            raise
        except BaseException as error:
            failure = "refused" if isinstance(error, BadRequestError | ForbiddenError | NotFoundError) else "failed"
            raise
        finally:
            try:
                self.finish(entry, noted.session, failure or noted.outcome)
            except sqlite3.Error as error:
                logger.warning("the audit log lacks an outcome: %s", error)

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
