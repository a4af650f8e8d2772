"""What the tower, and other tailtower processes, are told of one child."""

import logging
import os
import secrets
import time
from typing import Literal

from msgspec.structs import replace

from tailtower.control.owned.connection import Connection
from tailtower.model.errors import OwnWords
from tailtower.model.evidence import Signal
from tailtower.model.requests import Request
from tailtower.model.session import Permission
from tailtower.processes.births import birth, start_time
from tailtower.tower.children import Child
from tailtower.tower.tower import Tower

logger = logging.getLogger(__name__)


class Presence:
    def __init__(self, tower: Tower, connection: Connection) -> None:
        self._tower, self._connection = tower, connection
        self._file, self._server = secrets.token_hex(8), (os.getpid(), birth(os.getpid()) or 0)
        self._signal = Signal(via="acp", alive=True, owned=True, sees_waits=True, status="idle", since=time.time())

    def set_status(self, status: Literal["busy", "idle", "background"]) -> None:
        self._signal = replace(self._signal, status=status, since=time.time(), idle_at=None)

    def rest(self, session: str, cleanly: bool) -> None:
        entry = self._tower.index.entries.get(session)
        if cleanly:
            # Not idle: its jobs run on, and may wake it with no prompt.
            self._signal = replace(self._signal, status=None, since=None, idle_at=time.time())
        else:
            self.set_status("background" if entry and entry.summary.work.jobs else "idle")

    def publish(self, session: str, permission: Permission | None, asked: Request | None) -> None:
        if not self._signal.alive:
            return
        child = self._connection
        signal = replace(self._signal, pid=child.pid, started=start_time(child.pid), permission=permission)
        # Here the desk tells of a wait.
        filed = replace(signal, status="waiting", waiting_for=asked.kind, tool=asked.tool) if asked else signal
        try:
            self._tower.children.write(self._file, Child(self._server, list(child.family), session or None, filed))
        except OSError as error:
            logger.warning("other tailtower processes cannot be told of a child: %s", OwnWords(error.strerror))
        if session:
            self._tower.set_signal(session, signal)
            self._tower.announce(session)

    def leave(self, session: str) -> None:
        self._signal = replace(self._signal, alive=False)
        self._tower.children.remove(self._file)
        if session:
            self._tower.set_signal(session, None)
            self._tower.announce(session)
