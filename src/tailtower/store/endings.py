"""When a person last ended a session's process. Its log does not say, and would pass for a crash."""

import contextlib
import logging
import sqlite3
import time
from collections.abc import Iterator

# An agent may still write while it is being ended.
ENDING_SECONDS = 15
logger = logging.getLogger(__name__)


class Endings:
    """Any process may end a session, so nothing is kept in memory."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @contextlib.contextmanager
    def noting(self, session: str) -> Iterator[None]:
        """Noted beforehand, since a server may see the process go first. A failure takes the note back."""
        self._note(session, time.time() + ENDING_SECONDS)
        ended = 0.0
        try:
            yield
            ended = time.time()
        finally:
            self._note(session, ended)

    def covers(self, session: str, written: float) -> bool:
        """Whether it was ended after its log was last written."""
        with contextlib.suppress(sqlite3.Error):
            query = "SELECT 1 FROM endings WHERE session = ? AND time >= ?"
            return self._database.execute(query, (session, written)).fetchone() is not None
        return False

    def _note(self, session: str, ended: float) -> None:
        try:
            self._database.execute("INSERT OR REPLACE INTO endings VALUES (?, ?)", (session, ended))
        except sqlite3.Error as error:
            logger.warning("%s may show as crashed: %s", session, error)
