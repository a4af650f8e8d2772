"""Sessions that an agent's own daemon runs."""

import asyncio
import logging
import time
from collections.abc import Callable
from functools import partial

from tailtower.control.desk import words_of
from tailtower.control.driver import Driver, Offers
from tailtower.model.actions import Answer, Decision, Receipt, Reject, Send, SessionAction, Stop
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.events import Prompt
from tailtower.model.session import Session
from tailtower.model.steering import Steering
from tailtower.sources.recipes.remote import Pending, RemoteRecipe

LOOK_SECONDS, RETRY_SECONDS = 0.5, 2
LOGGED_SECONDS = 8
# A log may clip a long message.
COMPARED_TEXT = 200
logger = logging.getLogger(__name__)


class DaemonDriver(Driver):
    channel = "daemon"

    def offers(self, session: Session) -> Offers:
        if not self._address(session.id):
            return {}
        at_work = session.state == "working" or session.reason in ("waiting", "subagent_waiting")
        # The daemon would go on holding a session whose terminal a takeover had ended.
        return {"send": None, "stop": None if at_work else "no_turn", "takeover": "in_terminal"}

    def describe(self, session: Session, steering: Steering) -> None:
        if steering.channel == self.channel:
            steering.takes_images = True

    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        if not isinstance(action, Send | Stop):
            return Receipt(session=session.id)  # Nothing is held here, so nothing is to discard.
        recipe, address = self._recipe(session.id), self._address(session.id)
        if not address:
            raise ObstacleError("not_running")
        if isinstance(action, Send) and action.as_command and action.text.lstrip().startswith(recipe.commands):
            raise ObstacleError("unsupported", "this agent runs commands only from its own terminal")
        first = self.ground.tower.index.entries[session.id].summary.next_seq
        async with recipe.connect(address) as remote:
            if isinstance(action, Stop):
                await remote.stop(session.native_id)
                return Receipt(session=session.id)
            if await remote.send(session.native_id, action.text, action.images):
                return Receipt(session=session.id, outcome="queued")
        logged = await self._is_logged(session.id, action.text, first)
        return Receipt(session=session.id, outcome="delivered" if logged else "unconfirmed")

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

    async def _watch(self, recipe: RemoteRecipe, address: str) -> None:
        told = None
        while True:
            try:
                async with recipe.connect(address) as remote:
                    await remote.watch(self._show)
            except TailtowerError as error:
                if told != (told := str(error)):
                    logger.warning("%s", error)
            await asyncio.sleep(RETRY_SECONDS)

    def _show(self, pending: Pending) -> Callable[[], None]:
        async def decide(decision: Decision) -> None:
            if isinstance(decision, Answer):
                await pending.answer(words_of(decision, pending.request))
            else:
                await (pending.reject(decision.reason.strip()) if isinstance(decision, Reject) else pending.approve())

        return partial(self.ground.desk.withdraw, self.ground.desk.open(pending.request, decide))

    async def _is_logged(self, session: str, text: str, first: int) -> bool:
        deadline, wanted = time.monotonic() + LOGGED_SECONDS, text.strip()[:COMPARED_TEXT]
        while time.monotonic() < deadline:
            events = (await self.ground.tower.events(session, 100)).events
            if any(isinstance(one, Prompt) and one.seq >= first and wanted in one.text for one in events):
                return True
            await asyncio.sleep(0.05)
        return False

    def _address(self, session: str) -> str | None:
        signal = self.ground.tower.signals.by_id.get(session)
        return signal.remote if signal and signal.alive is not False else None

    def _recipe(self, session: str) -> RemoteRecipe:
        recipe = self.ground.tower.catalog.sources[session.partition(":")[0]].recipe(RemoteRecipe)
        assert recipe, "a source that names a daemon has a recipe for it"
        return recipe
