"""Sessions that an agent's own daemon runs."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from functools import partial

from tailtower.control.desk import reply_to
from tailtower.control.driver import Driver, Offers
from tailtower.control.trail import Trail
from tailtower.model.actions import Decision, Delivery, Receipt, Send, SessionAction, Stop
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.session import Session
from tailtower.model.steering import Steering
from tailtower.sources.recipes.remote import Pending, Remote, RemoteRecipe

LOOK_SECONDS, RETRY_SECONDS = 0.5, 2
LOGGED_SECONDS, LOG_LOOK_SECONDS = 8, 0.05
# A log may clip a long message.
COMPARED_TEXT = 200
logger = logging.getLogger(__name__)


class DaemonDriver(Driver):
    channel = "daemon"

    def offers(self, session: Session) -> Offers:
        if not self._address(session.id):
            return {}
        # The daemon would go on holding a session whose terminal a takeover had ended.
        return {"send": None, "stop": None if session.in_turn else "no_turn", "takeover": "in_terminal"}

    def describe(self, session: Session, steering: Steering) -> None:
        if steering.channel == self.channel:
            steering.takes_images = True

    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        if isinstance(action, Send):
            return Receipt(session=session.id, outcome=await self._send(action, session))
        if isinstance(action, Stop):
            async with self._connect(session.id) as remote:
                await remote.stop(session.native_id)
        return Receipt(session=session.id)

    async def run(self) -> None:
        """It holds one connection to each daemon that runs a live session."""
        watches: dict[str, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as tasks:
            while True:
                live = {address: one for one in self.ground.tower.board.unsettled if (address := self._address(one))}
                for address in live.keys() - watches.keys():
                    watches[address] = tasks.create_task(self._watch(self._recipe(live[address]), address))
                for address in watches.keys() - live.keys():
                    watches.pop(address).cancel()
                await asyncio.sleep(LOOK_SECONDS)

    async def _send(self, action: Send, session: Session) -> Delivery:
        if action.as_command and action.text.lstrip().startswith(self._recipe(session.id).commands):
            raise ObstacleError("unsupported", "this agent runs commands only from its own terminal")
        trail = Trail(self.ground.tower, session.id)
        async with self._connect(session.id) as remote:
            if await remote.send(session.native_id, action.text, action.images):
                return "queued"
        deadline = time.monotonic() + LOGGED_SECONDS
        while time.monotonic() < deadline:
            if fate := await trail.fate(action.text.strip()[:COMPARED_TEXT]):
                return fate
            await asyncio.sleep(LOG_LOOK_SECONDS)
        return "unconfirmed"

    async def _watch(self, recipe: RemoteRecipe, address: str) -> None:
        last_warning = None
        while True:
            try:
                async with recipe.connect(address) as remote:
                    await remote.watch(self._show)
            except TailtowerError as error:
                if str(error) != last_warning:
                    logger.warning("%s", error)
                last_warning = str(error)
            await asyncio.sleep(RETRY_SECONDS)

    def _show(self, pending: Pending) -> Callable[[], None]:
        async def decide(decision: Decision) -> None:
            await reply_to(decision, pending.request, pending.approve, pending.reject, pending.answer)

        return partial(self.ground.desk.withdraw, self.ground.desk.open(pending.request, decide))

    def _connect(self, session: str) -> AbstractAsyncContextManager[Remote]:
        if not (address := self._address(session)):
            raise ObstacleError("not_running")
        return self._recipe(session).connect(address)

    def _address(self, session: str) -> str | None:
        signal = self.ground.tower.signals.by_id.get(session)
        return signal.remote if signal and signal.alive is not False else None

    def _recipe(self, session: str) -> RemoteRecipe:
        recipe = self.ground.tower.catalog.sources[session.partition(":")[0]].recipe(RemoteRecipe)
        assert recipe, "a source that names a daemon has a recipe for it"
        return recipe
