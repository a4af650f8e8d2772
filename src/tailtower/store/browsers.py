"""Paired browsers, and the codes that wait for one. Of a code or a token, only the hash is kept."""

import contextlib
import hashlib
import secrets
import sqlite3
import time
from functools import cached_property
from pathlib import Path
from typing import Any

from tailtower.model.audit import Actor, Surface
from tailtower.model.pairing import PairedBrowser
from tailtower.model.plain import plain_line
from tailtower.store.audit import Audit
from tailtower.store.database import saving
from tailtower.store.standby import open_or_stand_by

CODE_SECONDS = 600
MOST_CODES = 100
LONGEST_NAME = 60
SEEN_SECONDS = 60
_SELECT = "SELECT id, name, control, created, last_seen, parent FROM browsers"


class BrowserStore:
    """Every answer comes from the file, so what another process revokes is gone at once. Each change is audited."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def _database(self) -> sqlite3.Connection:
        return open_or_stand_by(self._folder)

    def close(self) -> None:
        if database := vars(self).pop("_database", None):
            database.close()

    def offer(self, code: str, control: bool, actor: Actor, parent: str | None, seconds: float) -> float:
        """Returns when the code expires."""
        now, run = time.time(), self._database.execute
        with self._noting(actor, f"offer_browser {_right(control)}"):
            run("INSERT INTO browser_codes VALUES (?, ?, ?, ?)", (_hashed(code), control, now + seconds, parent))
            run(
                """DELETE FROM browser_codes WHERE hash NOT IN
                (SELECT hash FROM browser_codes WHERE expires > ? ORDER BY expires DESC LIMIT ?)""",
                (now, MOST_CODES),
            )
        return now + seconds

    def awaits(self, code: str) -> bool:
        return self._offered(code) is not None

    def pair(self, code: str, token: str, name: str, surface: Surface) -> PairedBrowser | None:
        """None unless the code was good. It is not, afterwards."""
        now, run = time.time(), self._database.execute
        name = plain_line(name)[:LONGEST_NAME] or "Browser"
        with saving(self._database):
            if (offered := self._offered(code)) is None:
                return None
            new = PairedBrowser(secrets.token_hex(4), name, bool(offered[0]), now, now, offered[1])
            with self._noting(Actor(surface, new.label), f"pair_browser {_right(new.control)}"):
                run("DELETE FROM browser_codes WHERE hash = ?", (_hashed(code),))
                run(
                    "INSERT INTO browsers VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (new.id, _hashed(token), name, new.control, now, now, new.parent),
                )
        return new

    def holder(self, token: str) -> PairedBrowser | None:
        """The browser that has this token, which is noted as seen."""
        row = self._database.execute(f"{_SELECT} WHERE hash = ?", (_hashed(token),)).fetchone()
        if row is None:
            return None
        browser, now = _browser(row), time.time()
        if abs(now - browser.last_seen) > SEEN_SECONDS:
            with contextlib.suppress(sqlite3.OperationalError):  # A full disk locks nobody out.
                self._database.execute("UPDATE browsers SET last_seen = ? WHERE id = ?", (now, browser.id))
        return browser

    def browsers(self) -> list[PairedBrowser]:
        """Newest first."""
        return [_browser(row) for row in self._database.execute(f"{_SELECT} ORDER BY created DESC")]

    def revoke(self, browser_id: str, actor: Actor) -> list[PairedBrowser]:
        """Returns who was revoked: that browser and all that it let in. Their unused codes go too."""
        with saving(self._database):
            everyone = self.browsers()
            revoked = [one for one in everyone if one.id == browser_id]
            for browser in revoked:  # It grows meanwhile.
                revoked.extend(one for one in everyone if one.parent == browser.id)
                with self._noting(actor, f"unpair browser:{browser.id}"):
                    self._database.execute("DELETE FROM browsers WHERE id = ?", (browser.id,))
                    self._database.execute("DELETE FROM browser_codes WHERE parent = ?", (browser.id,))
        return revoked

    def _offered(self, code: str) -> tuple[int, str | None] | None:
        row: tuple[int, str | None] | None = self._database.execute(
            """SELECT control, parent FROM browser_codes WHERE hash = ? AND expires > ?
            AND (parent IS NULL OR parent IN (SELECT id FROM browsers))""",
            (_hashed(code), time.time()),
        ).fetchone()
        return row

    def _noting(self, actor: Actor, action: str) -> contextlib.AbstractContextManager[object]:
        return Audit(self._database).noting(actor, action)


def _browser(row: tuple[Any, ...]) -> PairedBrowser:
    return PairedBrowser(row[0], row[1], bool(row[2]), *row[3:])


def _right(control: bool) -> str:
    return "control" if control else "read"


def _hashed(secret: str) -> str:
    """No salt or stretching: each secret is 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()
