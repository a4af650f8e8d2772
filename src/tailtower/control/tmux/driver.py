"""Sessions in tmux panes, and the takeover that brings others there. The work is imported when first needed."""

import asyncio
import contextlib
import logging
import shutil
import time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from tailtower.control.driver import Driver, Ground, Offers
from tailtower.control.owned.driver import OwnedDriver
from tailtower.control.tmux import client
from tailtower.control.tmux.noticeboard import Noticeboard
from tailtower.control.tmux.standing import is_headless, is_unseen
from tailtower.model.actions import Discard, End, Receipt, Run, Send, SessionAction, Start, Stop, Takeover
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.session import Session
from tailtower.model.steering import Obstacle, Screen, Startable, Steering, Verb
from tailtower.model.updates import Hello, SessionChanged
from tailtower.sources.panes import pane_of
from tailtower.sources.recipes.acp import Acp
from tailtower.sources.recipes.terminal import Terminal

if TYPE_CHECKING:
    from tailtower.control.tmux.outbox import Outbox
    from tailtower.control.tmux.seat import Seat

WAIT_SECONDS = 10
SEARCH_SECONDS = 10
logger = logging.getLogger(__name__)


class TmuxDriver(Driver):
    channel = "tmux"

    def __init__(self, ground: Ground, owned: OwnedDriver) -> None:
        super().__init__(ground)
        self._owned, self._notices = owned, Noticeboard(ground.tower)
        self._searched, self._found = float("-inf"), False
        self._watched: set[str] = set()

    @property
    def available(self) -> bool:
        if time.monotonic() - self._searched > SEARCH_SECONDS:
            self._searched, self._found = time.monotonic(), shutil.which("tmux") is not None
        return self._found

    def offers(self, session: Session) -> Offers:
        source = self.ground.tower.catalog.sources[session.source]
        movable = source.recipe(Acp) is not None or (self.available and source.recipe(Terminal) is not None)
        if session.pid is None:
            return {"takeover": "unsure_process" if is_unseen(self.ground.tower, session) else None} if movable else {}
        offers: dict[Verb, Obstacle | None] = {"end": None}
        if self._recipe(session):
            stop: Obstacle | None = None if session.in_turn else "no_turn"
            return offers | {"send": None, "screen": None, "stop": stop, "takeover": "in_terminal"}
        if movable:
            offers |= {"takeover": None, "send": "no_terminal", "stop": "no_terminal", "screen": "no_terminal"}
        return offers

    def describe(self, session: Session, steering: Steering) -> None:
        if held := self._notices.held.get(session.id):
            steering.held, steering.held_by = steering.held + held.texts, held.by
        if alert := self._notices.alerts.get(session.id):
            steering.alert, steering.alerted = alert
        if session.pid and session.pane and (pane := pane_of(session.pid)):
            steering.attach = client.attach_command(pane)

    def holds(self, session: Session) -> bool:
        return session.id in self._notices.held

    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        if isinstance(action, Send | Discard):
            self._notices.dismiss(session.id)
        match action:
            case Send():
                if action.images:
                    raise ObstacleError("no_images")
                if action.wait is None and not self.ground.serving:
                    action = replace(action, wait=WAIT_SECONDS)
                return await self._outbox.send(self._seat(session), action)
            case Discard():
                self._outbox.discard(session.id)
            case Stop():
                from tailtower.control.tmux.stopping import stop

                return Receipt(session=session.id, outcome=await stop(self._seat(session)))
            case End():
                await self._end(session)
            case Takeover():
                from tailtower.control.tmux.takeover import Move

                return await Move(self.ground, self._owned, action, self.available).make()
        return Receipt(session=session.id)

    async def launch(self, action: Run, folder: Path) -> Receipt:
        """An agent with no terminal program starts as an owned session."""
        from tailtower.control.tmux.run import program_for, run

        if program := program_for(self.ground, action.agent):
            return await run(self.ground, program, action, folder)
        return await self._owned.launch(Start(**asdict(action)), folder)

    def startable(self) -> list[Startable]:
        from tailtower.control.tmux.run import startable

        return startable(self.ground) if self.available else []

    async def screen(self, session: Session) -> Screen:
        pane = pane_of(session.pid) if session.pid else None
        if pane is None:
            raise ObstacleError("not_running")
        return await client.screen(pane)

    async def run(self) -> None:
        """Nothing looks at a screen until a session is announced as waiting."""
        tower = self.ground.tower
        while True:
            updates = await tower.subscribe(())
            async for numbered in updates:
                if isinstance(numbered.update, SessionChanged) and not numbered.update.session.host:
                    self._watch(numbered.update.session)
                elif isinstance(numbered.update, Hello):
                    for waiting in [one for one in tower.board.unsettled if tower.board.verdicts[one].attention]:
                        self._watch(tower.portraits.of(waiting))
            await asyncio.sleep(1)  # It fell behind, or the tower is closing.

    async def close(self) -> None:
        await self._notices.close()

    @cached_property
    def _outbox(self) -> "Outbox":
        from tailtower.control.tmux.outbox import Outbox

        return Outbox(self._notices)

    def _recipe(self, session: Session) -> Terminal | None:
        """For a session whose own screen is in a pane."""
        if not session.pane or session.parent or session.owned or not self.available:
            return None
        recipe = self.ground.tower.catalog.sources[session.source].recipe(Terminal)
        return recipe if recipe and not is_headless(session, recipe) else None

    def _seat(self, session: Session) -> "Seat":
        from tailtower.control.tmux.seat import Seat

        if recipe := self._recipe(session):
            return Seat(self.ground.tower, session, recipe)
        raise ObstacleError("no_terminal")

    async def _end(self, session: Session) -> None:
        from tailtower.control.tmux.ending import end, holder_of, require_alone
        from tailtower.control.tmux.stopping import stop

        tower = self.ground.tower
        recipe = tower.catalog.sources[session.source].recipe(Terminal)
        require_alone(tower, session, "unsupported")
        holder = holder_of(tower, session, recipe)
        # A turn that stays open in the log would pass for a writer that cannot be seen.
        with contextlib.suppress(TailtowerError):
            await stop(self._seat(session))
        with tower.endings.noting(session.id):
            await end(holder, recipe)
        tower.review([session.id])

    def _watch(self, session: Session) -> None:
        asks = session.attention is not None and session.attention.kind == "permission"
        if asks and session.id not in self._watched and (recipe := self._recipe(session)) and recipe.dialog:
            self._watched.add(session.id)
            self._notices.spawn(self._answer_by_key(session))

    async def _answer_by_key(self, session: Session) -> None:
        from tailtower.control.tmux.approvals import KeyWatch

        try:
            await KeyWatch(self._seat(session), self.ground.desk, self._notices, self._outbox).run()
        except TailtowerError as error:
            logger.debug("the dialog of %s cannot be answered by key: %s", session.id, error)
        finally:
            self._watched.discard(session.id)
