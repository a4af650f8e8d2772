"""What chat must remember across a restart."""

import contextlib
import hashlib
import logging
import sqlite3
import time
from typing import NamedTuple

from tailtower.model.audit import Actor
from tailtower.store.audit import Audit

# Longer than any platform delivers a message again.
HEARD_SECONDS = 3 * 86400
SENT_SECONDS = 30 * 86400
PAIRING_SECONDS = 600
KEPT_ENTRIES = 200
logger = logging.getLogger(__name__)


class Pairing(NamedTuple):
    platform: str
    sender: str
    room: str
    direct: bool
    time: float

    @property
    def name(self) -> str:
        return f"{self.platform}:{self.sender}"


class ChatStore:
    """Whatever changes who is admitted is audited."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run, self._audit = database.execute, Audit(database)
        self._unwritten: dict[str, str | None] = {}
        self._unwritten_subjects: dict[tuple[str, str], str] = {}

    def first_hearing(self, platform: str, key: str) -> bool:
        now = time.time()
        self._run("DELETE FROM chat_heard WHERE time < ?", (now - HEARD_SECONDS,))
        return self._run("INSERT OR IGNORE INTO chat_heard VALUES (?, ?, ?)", (platform, key, now)).rowcount == 1

    def note_sent(self, platform: str, message: str, session: str) -> None:
        """It does not fail, or the message would be sent again. On a full disk the note waits in memory."""
        now = time.time()
        self._unwritten_subjects[platform, message] = session
        with contextlib.suppress(sqlite3.OperationalError):
            self._run("DELETE FROM chat_sent WHERE time < ?", (now - SENT_SECONDS,))
            for sent, subject in list(self._unwritten_subjects.items()):
                self._run("INSERT OR REPLACE INTO chat_sent VALUES (?, ?, ?, ?)", (*sent, subject, now))
                del self._unwritten_subjects[sent]

    def subject_of(self, platform: str, message: str) -> str | None:
        row = self._run(
            "SELECT session FROM chat_sent WHERE platform = ? AND message = ?", (platform, message)
        ).fetchone()
        return row[0] if row else self._unwritten_subjects.get((platform, message))

    def offer_pairing(self, code: str, actor: Actor) -> None:
        """It takes the place of any earlier code."""
        with self._audit.noting(actor, "offer_pairing"):
            self.set("pairing", f"{_hashed(code)} {time.time() + PAIRING_SECONDS}")

    def withdraw_pairing(self, code: str) -> None:
        """A later code stays good."""
        if (self.get("pairing") or "").partition(" ")[0] == _hashed(code):
            self.set("pairing", None)

    def pair(self, code: str, pairing: Pairing) -> bool:
        """Whether the code was good. It is not, afterwards."""
        hashed, _, until = (self.get("pairing") or "").partition(" ")
        if hashed != _hashed(code) or time.time() > float(until):
            return False
        with self._audit.noting(Actor("chat", pairing.name), "pair"):
            self.set("pairing", None)
            self._run("INSERT OR REPLACE INTO chat_pairings VALUES (?, ?, ?, ?, ?)", pairing)
        return True

    def pairings(self) -> list[Pairing]:
        """Newest first."""
        rows = self._run("SELECT * FROM chat_pairings ORDER BY time DESC")
        return [Pairing(platform, sender, room, bool(direct), at) for platform, sender, room, direct, at in rows]

    def unpair(self, who: str, actor: Actor) -> bool:
        """`who` is a sender's id, with or without its platform. Returns whether anyone was paired by it."""
        meant = {(one.platform, one.sender) for one in self.pairings() if who in (one.sender, one.name)}
        for platform, sender in meant:
            with self._audit.noting(actor, f"unpair {platform}:{sender}"):
                self._run("DELETE FROM chat_pairings WHERE platform = ? AND sender = ?", (platform, sender))
        return bool(meant)

    def get(self, name: str) -> str | None:
        if name in self._unwritten:
            return self._unwritten[name]
        row = self._run("SELECT value FROM chat_state WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set(self, name: str, value: str | None) -> None:
        if value is None:
            self._run("DELETE FROM chat_state WHERE name = ?", (name,))
        else:
            self._run("INSERT OR REPLACE INTO chat_state VALUES (?, ?)", (name, value))

    def keep(self, name: str, value: str | None) -> None:
        """Like `set`, for work that must go on: on a full disk the value waits in memory for a later `keep`."""
        self._unwritten[name] = value
        with contextlib.suppress(sqlite3.OperationalError):
            for one in list(self._unwritten):
                self.set(one, self._unwritten[one])
                del self._unwritten[one]

    def add_entry(self, person: str, entry: bytes) -> None:
        try:
            self._run("INSERT INTO chat_history VALUES (NULL, ?, ?)", (person, entry))
            self._run(
                """DELETE FROM chat_history WHERE person = ?1 AND number <=
                (SELECT number FROM chat_history WHERE person = ?1 ORDER BY number DESC LIMIT 1 OFFSET ?2)""",
                (person, KEPT_ENTRIES),
            )
        except sqlite3.OperationalError as error:
            logger.warning("the chat's history lacks a message: %s", error)

    def entries(self, person: str) -> list[bytes]:
        """Oldest first."""
        return [
            row[0] for row in self._run("SELECT entry FROM chat_history WHERE person = ? ORDER BY number", (person,))
        ]


def _hashed(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()
