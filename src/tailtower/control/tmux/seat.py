"""A session, its process and its pane, which are checked to still belong together before every key."""

import asyncio
import contextlib
import os
import time

import psutil

from tailtower.control.tmux import client
from tailtower.control.tmux.view import View
from tailtower.model.errors import NotFoundError, ObstacleError
from tailtower.model.session import Session
from tailtower.processes.births import birth, lives
from tailtower.sources.panes import pane_of
from tailtower.sources.processes import ProcessList
from tailtower.sources.recipes.terminal import Terminal
from tailtower.tower.tower import Tower

PAIRING_SECONDS = 2
MOST_ROWS = 1000


async def afresh(tower: Tower, session_id: str) -> Session:
    tower.reread(session_id)
    return await tower.get(session_id)


def is_sure(tower: Tower, session: Session, recipe: Terminal | None) -> bool:
    """A process that is paired with a session by its folder and times alone must have no rival there."""
    signal = tower.signals.by_id.get(session.id)
    if signal is None or signal.sure:
        return signal is not None
    running = ProcessList(recipe.process).read() if recipe else []
    launchers = {process.parent for process in running}
    agents = [process for process in running if process.pid not in launchers]
    named = [process for process in agents if session.native_id in process.command]
    return [process.pid for process in named or agents if named or process.cwd == session.cwd] == [session.pid]


class Seat:
    def __init__(self, tower: Tower, session: Session, recipe: Terminal) -> None:
        pane = pane_of(session.pid) if session.pid else None
        if session.pid is None or pane is None:
            raise ObstacleError("no_terminal" if session.pid else "not_running")
        if not is_sure(tower, session, recipe):
            raise ObstacleError("unsure_process")
        self.tower, self.session, self.recipe, self.pane = tower, session, recipe, pane
        self._pid, self._started = session.pid, birth(session.pid) or 0

    @property
    def waits(self) -> bool:
        """Whether the agent itself says that a dialog or menu is open."""
        signal, attention = self.tower.signals.by_id.get(self.session.id), self.session.attention
        asks = attention is not None and attention.kind in ("permission", "question", "plan")
        return asks or (signal is not None and signal.status in ("waiting", "menu"))

    async def check(self) -> None:
        """A pair that rests on the process list can come apart for a moment, as when the agent forks."""
        deadline = time.monotonic() + PAIRING_SECONDS
        while lives(self._pid, self._started):
            with contextlib.suppress(NotFoundError):
                self.session = await afresh(self.tower, self.session.id)
                if self.session.pid == self._pid:
                    return
            if time.monotonic() > deadline:
                raise ObstacleError("not_running", "the agent has moved on to another session")
            await asyncio.sleep(0.2)
            await self.tower.sweep_gently()
        raise ObstacleError("not_running", "the agent has exited")

    async def look(self) -> View:
        """The screen is read last, so that as little time as can be lies between it and a key."""
        await self.check()
        capture = await client.capture(self.pane)
        try:
            # A pane's id is used again by the next tmux server, and a suspended agent leaves a shell in front.
            in_front = os.getsid(self._pid) == capture.leader  # type: ignore[attr-defined, unused-ignore]
            in_front &= psutil.Process(self._pid).status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
        except (OSError, psutil.Error):
            in_front = False
        if capture.dead or not in_front:
            raise ObstacleError("not_running", "the agent is suspended, or is no longer in its pane")
        return View(capture, self.recipe)

    async def erase(self, text: str, view: View) -> None:
        """Empties a box that holds this text, row by row. A key too many does nothing."""
        rows = text.count("\n") + 4 * len(text) // view.capture.columns + 1
        await self.press("C-e", *("C-u", "BSpace") * min(rows, MOST_ROWS))

    async def press(self, *keys: str) -> None:
        await client.press(self.pane, *keys)
