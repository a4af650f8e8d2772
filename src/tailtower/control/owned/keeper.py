"""Starts, resumes and steers owned sessions, and says truthfully what came of it."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

from tailtower.control.driver import Ground
from tailtower.control.owned.agents import AcpAgent
from tailtower.control.owned.listing import Listing
from tailtower.control.owned.memory import Memory, Message
from tailtower.control.owned.resuming import resumption
from tailtower.control.owned.session import STOP_SECONDS, OwnedSession
from tailtower.model.actions import Delivery, End, Receipt, Resume, Send, SessionAction, SetMode, SetModel, Start, Stop
from tailtower.model.errors import AgentError, BadRequestError, ObstacleError
from tailtower.model.session import Session
from tailtower.sources.recipes.acp import Preset
from tailtower.tower.board import SECOND_READING_SECONDS

LONGEST_QUEUE = 100
LARGEST_QUEUE = 32 << 20
DELIVERY_SECONDS = 10
# How long a log may trail the answer to its prompt.
LOG_LAG_SECONDS = 3
LOOK_SECONDS = 0.03
FIRST_SWEEP_SECONDS = 0.1


class Keeper:
    """It keeps `sessions`, and for those that have ended their `troubles`, up to date for the driver."""

    def __init__(self, ground: Ground, memory: Memory, sessions: list[OwnedSession], troubles: dict[str, str]) -> None:
        self.listing = Listing(ground)
        self._ground, self._memory, self._sessions, self._troubles = ground, memory, sessions, troubles

    async def start(self, action: Start, agent: AcpAgent, folder: Path) -> Receipt:
        preset = agent.preset(action.preset)
        if preset.tier == "bypass" and not action.confirm:
            raise ObstacleError("full_access")
        async with self._opening(agent, preset, folder) as owned:
            await owned.open(action.model or agent.settings.model)
            outcome = await self._deliver(owned, Message(action.text, action.images), owned.connection.patience)
            if owned.id not in self._ground.tower.index.logs and owned.recorder.undecided:
                owned.fall_back_on_journal()
                outcome = "delivered" if _has_heard(owned) else "unconfirmed"
            elif owned.id not in self._ground.tower.index.logs:
                raise AgentError(
                    f"{agent.label} wrote no log where tailtower looks, and was ended: "
                    f"add its folder to sources.{agent.source}.folders"
                )
            await self._ground.tower.get(owned.id)
        return Receipt(session=owned.id, outcome=outcome)

    async def resume(self, action: Resume, session: Session, agents: Mapping[str, AcpAgent]) -> Receipt:
        way = resumption(session, self._memory.past(session.id), agents, action.confirm)
        async with self._opening(way.agent, way.preset, way.folder, session.id) as owned:
            self._memory.reload(session.id)
            await owned.open(way.model, resumes=way.native_id)
        self._troubles.pop(session.id, None)
        owned.go_on()
        outcome = await self._send(owned, Message(action.text)) if action.text.strip() else "done"
        return Receipt(session=session.id, outcome=outcome)

    async def steer(self, action: SessionAction, owned: OwnedSession) -> Receipt:
        outcome: Delivery = "done"
        match action:
            case Send():
                outcome = await self._send(owned, Message(action.text, action.images, action.as_command))
            case Stop():
                await self._stop(owned)
            case End():
                await self._end(owned)
            case SetModel():
                await owned.settings.set_model(action.model)
            case SetMode():
                await owned.settings.set_mode(action.mode, action.confirm)
            case _:
                raise ObstacleError("unsupported")
        owned.publish()
        return Receipt(session=owned.id, outcome=outcome)

    @contextlib.asynccontextmanager
    async def _opening(
        self, agent: AcpAgent, preset: Preset, folder: Path, session_id: str = ""
    ) -> AsyncIterator[OwnedSession]:
        if len(self._sessions) >= self._ground.config().control.max_sessions:
            raise ObstacleError("too_many")
        owned = OwnedSession(self._ground, self._memory, agent, preset, folder, self._ended, session_id)
        self._sessions.append(owned)
        try:
            yield owned
            if owned.recorder.undecided:
                owned.recorder.decide(None)
        except BaseException:
            await owned.end()
            raise

    def _ended(self, owned: OwnedSession) -> None:
        self._sessions.remove(owned)
        if owned.trouble:
            self._troubles[owned.id] = owned.trouble

    async def _end(self, owned: OwnedSession) -> None:
        await owned.end()
        tower = self._ground.tower
        # The board believes in an end in mid-turn only at a second reading, and until then would refuse a resume.
        if (verdict := tower.board.verdicts.get(owned.id)) and verdict.pid:
            await asyncio.sleep(SECOND_READING_SECONDS)
            tower.review([owned.id])

    async def _stop(self, owned: OwnedSession) -> None:
        if not await owned.stop():
            await owned.end(trouble := f"{owned.agent.label} did not stop within {STOP_SECONDS} s, so it was ended")
            raise AgentError(trouble)
        owned.go_on()

    async def _send(self, owned: OwnedSession, message: Message) -> Delivery:
        if not (owned.busy or owned.queue):
            return await self._deliver(owned, message, DELIVERY_SECONDS)
        _check_images(owned, message)
        queue = [*owned.queue, message]
        if len(queue) > LONGEST_QUEUE or sum(one.size for one in queue) > LARGEST_QUEUE:
            raise BadRequestError(f"a session's queue holds {LONGEST_QUEUE} messages and {LARGEST_QUEUE >> 20} MiB")
        self._memory.keep(owned.id, queue)
        owned.go_on()
        return "queued"

    async def _deliver(self, owned: OwnedSession, message: Message, patience: float) -> Delivery:
        """Begins a turn, and waits for its prompt in the agent's log."""
        _check_images(owned, message)
        tower, before = self._ground.tower, owned.prompts_logged()
        owned.trouble = None
        turn, began = owned.begin(message), time.monotonic()
        deadline, sweep_after = began + patience, FIRST_SWEEP_SECONDS
        while owned.prompts_logged() == before:
            now = time.monotonic()
            if turn.done() or (owned.recorder.undecided and owned.id not in tower.index.logs and _has_heard(owned)):
                deadline = min(deadline, now + LOG_LAG_SECONDS)
            if now > deadline or (turn.done() and not owned.is_open):
                if turn.done() and (failure := turn.result()):
                    raise failure
                return "unconfirmed"
            # A first run makes its folder, which nothing is watching yet.
            if owned.id not in tower.index.logs and now - began > sweep_after:
                await tower.sweep_gently()
                sweep_after = min(2 * sweep_after, now - began + 1)
            await asyncio.sleep(LOOK_SECONDS)
        return "delivered"


def _has_heard(owned: OwnedSession) -> bool:
    """By now, an agent has its first prompt in its log."""
    return owned.has_answered or owned.asking.first is not None or owned.turn is None


def _check_images(owned: OwnedSession, message: Message) -> None:
    if message.images and not owned.takes_images:
        raise ObstacleError("no_images", f"{owned.agent.label} takes no images from here")
