"""Sessions that the server starts and owns, over ACP."""

import asyncio
import time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tailtower.control.driver import Driver, Ground, Offers
from tailtower.control.owned.agents import AcpAgent, agents_of
from tailtower.control.owned.memory import Memory
from tailtower.model.actions import Discard, Receipt, Resume, SessionAction, Start
from tailtower.model.errors import BadRequestError, ObstacleError
from tailtower.model.session import Session
from tailtower.model.steering import Models, Obstacle, Startable, Steering, Verb
from tailtower.sources.journal import JournalSource

if TYPE_CHECKING:
    from tailtower.control.owned.keeper import Keeper
    from tailtower.control.owned.session import OwnedSession

PATH_SECONDS = 5
_NEVER: Offers = {"resume": "still_running", "takeover": "in_terminal", "screen": "unsupported"}
_STEERING: tuple[Verb, ...] = ("send", "stop", "end", "set_model", "set_mode")
_ELSEWHERE: Offers = {**_NEVER, **dict.fromkeys(_STEERING, "owned_elsewhere")}


class OwnedDriver(Driver):
    channel = "owned"

    def __init__(self, ground: Ground) -> None:
        super().__init__(ground)
        self._memory = Memory(ground.tower.children.folder)
        self._sessions: list[OwnedSession] = []
        self._troubles: dict[str, str] = {}
        self._doubted: set[str] = set()
        self._installed: dict[str, bool] = {}
        self._looked = -float(PATH_SECONDS)

    def offers(self, session: Session) -> Offers:
        if session.owned:
            owned = self._find(session.id)
            return _offers(owned) if owned else _ELSEWHERE
        if time.monotonic() - self._looked > PATH_SECONDS:
            self._look()
        installed = self._installed.get(session.source)
        if installed is None:
            return {}
        return {"resume": self._holder(session) or (None if installed else "agent_missing")}

    def describe(self, session: Session, steering: Steering) -> None:
        if self.holds(session) and (unsent := self._memory.unsent.get(session.id)):
            steering.held += tuple(message.text for message in unsent)
            steering.held_by = None if session.owned else "not_running"
        if session.owned and (owned := self._find(session.id)):
            steering.takes_images, steering.trouble = owned.takes_images, owned.trouble
            owned.settings.describe(steering)
        elif session.pid is None:
            steering.trouble = self._troubles.get(session.id)

    def holds(self, session: Session) -> bool:
        """Messages are kept for a session even when its agent is gone."""
        if session.id not in self._memory.unsent:
            return False
        # Another server may send them. A child of this one looks the same for a moment as it ends.
        if session.owned and not self._find(session.id):
            self._doubted.add(session.id)
            return False
        if session.id in self._doubted:
            self._doubted.remove(session.id)
            self._memory.reload(session.id)
        return session.id in self._memory.unsent

    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        if isinstance(action, Discard):
            self._memory.keep(session.id, [])
            self.ground.tower.announce(session.id)
            return Receipt(session=session.id)
        if isinstance(action, Resume):
            if obstacle := self._holder(session):
                raise ObstacleError(obstacle)
            return await self._keeper.resume(action, session, self._agents())
        if not (owned := self._find(session.id)):
            raise ObstacleError("not_running")
        return await self._keeper.steer(action, owned)

    async def launch(self, action: Start, folder: Path) -> Receipt:
        if action.agent is not None:
            self._agent(action.agent)  # A server would not know it either.
        return await self._keeper.start(action, self._agent(action.agent), folder)

    async def prove_resumable(self, session: Session, confirmed: bool) -> None:
        """Raises what a resume would, while the session's own process still runs. It starts the adapter to see."""
        from tailtower.control.narrowing import environment_in
        from tailtower.control.owned.resuming import resumption

        way = resumption(session, self._memory.past(session.id), self._agents(), confirmed)
        await environment_in(way.folder, way.agent, way.preset, way.agent.command())
        if len(self._sessions) >= self.ground.config().control.max_sessions:
            raise ObstacleError("too_many")
        await self._keeper.listing.of(way.agent)

    async def startable(self) -> list[Startable]:
        self._look()
        return [agent.startable() for agent in self._agents().values()]

    async def models(self, agent: str) -> Models:
        return await self._keeper.listing.of(self._agent(agent))

    def working(self) -> list[str]:
        """The owned sessions that are in the middle of a turn."""
        return [owned.id for owned in self._sessions if owned.turn]

    async def run(self) -> None:
        self._memory.load()

    async def close(self) -> None:
        await asyncio.gather(*(owned.end() for owned in list(self._sessions)))

    @cached_property
    def _keeper(self) -> "Keeper":
        if not self.ground.serving:
            raise ObstacleError("needs_server")
        from tailtower.control.owned.keeper import Keeper

        return Keeper(self.ground, self._memory, self._sessions, self._troubles)

    def _find(self, session_id: str) -> "OwnedSession | None":
        return next((owned for owned in self._sessions if owned.id == session_id), None)

    def _agents(self) -> dict[str, AcpAgent]:
        return agents_of(self.ground.tower.catalog.sources, self.ground.config().agents)

    def _agent(self, name: str | None) -> AcpAgent:
        agents = self._agents()
        ready = [agent for agent in agents.values() if agent.program()]
        if name is None and len(ready) == 1:
            return ready[0]
        if name is None:
            raise BadRequestError(f"name the agent to start. Ready: {', '.join(one.name for one in ready) or 'none'}")
        if name.lower() not in agents:
            raise BadRequestError(f"there is no agent {name!r}: choose from {', '.join(agents)}, or add it to [agents]")
        return agents[name.lower()]

    def _look(self) -> None:
        """By source, whether any agent that could resume its sessions is there."""
        self._installed, self._looked = {JournalSource.name: False}, time.monotonic()
        for agent in self._agents().values():
            for source in filter(None, (agent.source, JournalSource.name if agent.settings.command else None)):
                self._installed[source] = self._installed.get(source) or agent.program() is not None

    def _holder(self, session: Session) -> Obstacle | None:
        """Why a resume might make a second writer."""
        signal = self.ground.tower.signals.by_id.get(session.id)
        if session.pid or (signal and signal.alive) or (self._sessions and self._find(session.id)):
            return "still_running"
        return "unsure_process" if session.in_turn or (signal and signal.alive is None) else None


def _offers(owned: "OwnedSession") -> Offers:
    if not owned.is_open:
        return {**_NEVER, **dict.fromkeys(_STEERING, "not_running")}
    return {
        **_NEVER,
        "send": None,
        "end": None,
        "stop": None if owned.turn else "no_turn",
        "set_model": None if owned.settings.model.choices else "unsupported",
        "set_mode": None if len(owned.settings.modes) > 1 else "unsupported",
    }
