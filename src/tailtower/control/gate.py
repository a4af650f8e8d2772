"""The one gate that every action passes: is it allowed, is it confirmed, is it still true? Each is audited."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import cast, get_args

from msgspec.structs import asdict, replace

from tailtower.config.schema import Config
from tailtower.control import workspaces
from tailtower.control.consult.driver import ConsultDriver
from tailtower.control.daemon.driver import DaemonDriver
from tailtower.control.desk import Desk
from tailtower.control.driver import Driver, Ground
from tailtower.control.hook.driver import HookDriver
from tailtower.control.owned.driver import OwnedDriver
from tailtower.control.pictures import read_picture
from tailtower.control.tmux.driver import TmuxDriver
from tailtower.model.actions import Action, Ask, Decision, Discard, Launch, Picture, Receipt, Run, Send, Start
from tailtower.model.audit import Actor
from tailtower.model.errors import BadRequestError, ObstacleError
from tailtower.model.fleet import only_here
from tailtower.model.requests import Request
from tailtower.model.session import Session
from tailtower.model.steering import Launchpad, Models, Obstacle, Screen, Steering, Verb
from tailtower.store.audit import Audit
from tailtower.tower.tower import Tower

VERBS: tuple[Verb, ...] = get_args(Verb)
_REVIVING: tuple[Verb, ...] = ("resume", "takeover")


class Gate:
    """It implements `Actions`. The surface has already made sure who the actor is."""

    def __init__(self, tower: Tower, config: Callable[[], Config], serving: bool) -> None:
        self._tower, self._config = tower, config
        self._serving = serving
        self.desk, self._audit = Desk(tower), Audit(tower.records.durable)
        self._drivers = self._make_drivers(Ground(tower, self.desk, config, serving))
        self._under_way: set[asyncio.Task[Receipt]] = set()
        tower.portraits.steering = self.steering

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for driver in self._drivers:
                tasks.create_task(driver.run())

    async def aclose(self) -> None:
        for task in self._under_way:
            task.cancel()
        await asyncio.gather(*self._under_way, return_exceptions=True)
        await asyncio.gather(*(driver.close() for driver in self._drivers))

    def working(self) -> list[str]:
        """The sessions whose turn would end with this server."""
        return self.owned.working()

    def steering(self, session: Session) -> Steering:
        ways = self._ways(session)
        sender = ways["send"]
        steering = Steering(
            can=[verb for verb, way in ways.items() if isinstance(way, Driver)],
            cannot={verb: way for verb, way in ways.items() if not isinstance(way, Driver)},
            channel=sender.channel if isinstance(sender, Driver) else None,
        )
        for driver in self._drivers:
            driver.describe(session, steering)
        return steering

    async def perform(self, action: Action, actor: Actor) -> Receipt:
        """A caller that goes away does not leave it half done."""
        task = asyncio.create_task(self._audited_action(action, actor))
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)
        return await asyncio.shield(task)

    async def request(self, request_id: str) -> Request:
        return self.desk.get(request_id)

    async def reveal(self, request_id: str, actor: Actor) -> Request:
        with self._audit.noting(actor, "reveal") as receipt:
            request = self.desk.get(request_id)
            receipt.session = request.session
        return request

    async def launchpad(self, host: str | None = None) -> Launchpad:
        only_here(host)
        allowed = workspaces.listed(self._config().control.workspaces, self._tower.index.refs)
        owned, in_tmux, usual = await self.owned.startable(), self._tmux.startable(), self._config().control.agent
        for agents in (owned, in_tmux):
            agents.sort(key=lambda agent: agent.name != (usual or "").lower())
        return Launchpad(owned, allowed, in_tmux)

    async def models(self, agent: str, host: str | None = None) -> Models:
        only_here(host)
        return await self.owned.models(agent)

    async def screen(self, ref: str) -> Screen:
        session = await self._tower.get(ref)
        self._driver(session, "screen")
        return await self._tmux.screen(session)

    async def picture(self, path: str) -> Picture:
        config = self._config()
        allowed = [one.path for one in workspaces.listed(config.control.workspaces, self._tower.index.refs)]
        return await asyncio.to_thread(
            read_picture, path, allowed, self._tower.catalog.agent_folders(), config.privacy.private_folders
        )

    def _make_drivers(self, ground: Ground) -> tuple[Driver, ...]:
        """The most exact way to reach a session comes first."""
        self.owned = OwnedDriver(ground)
        self._tmux = TmuxDriver(ground, self.owned)
        return self.owned, HookDriver(ground), DaemonDriver(ground), self._tmux, ConsultDriver(ground)

    async def _audited_action(self, action: Action, actor: Actor) -> Receipt:
        with self._audit.noting(actor, action.type) as noted:
            if isinstance(action, Launch):
                only_here(action.host)
                receipt = await self._launch(action, self._admit(action.workspace))
            else:
                noted.session = (await self._tower.get(action.session)).id
                receipt = await self._steer(replace(action, session=noted.session))
            noted.session, noted.outcome = receipt.session, receipt.outcome
        return receipt

    def _allowed(self) -> tuple[str, ...] | None:
        """At their own shell, people who have listed no folders can start an agent anywhere, as they could by hand."""
        allowed = self._config().control.workspaces
        return allowed if self._serving or allowed else None

    def _admit(self, workspace: str) -> Path:
        return workspaces.admit(workspace, self._allowed(), self._tower.index.refs)

    async def _launch(self, action: Start | Run, folder: Path) -> Receipt:
        if action.agent is None:
            action = replace(action, agent=self._config().control.agent or None)
        if isinstance(action, Run) and self._tmux.available:
            return await self._tmux.launch(action, folder)
        start = action if isinstance(action, Start) else Start(**asdict(action))
        if not (start.text.strip() or start.images):
            raise BadRequestError("a session that tailtower owns needs a first message")
        return await self.owned.launch(start, folder)

    async def _steer(self, action: Action) -> Receipt:
        assert not isinstance(action, Launch)
        if isinstance(action, Decision):
            await self.desk.decide(action)
            return Receipt(session=action.session)
        if isinstance(action, Send) and not (action.text.strip() or action.images):
            raise BadRequestError("the message is empty")
        if isinstance(action, Ask) and not action.question.strip():
            raise BadRequestError("the question is empty")
        self._tower.review([action.session])
        session = await self._tower.get(action.session)
        if isinstance(action, Discard) and (holders := [one for one in self._drivers if one.holds(session)]):
            for holder in holders:
                await holder.perform(action, session)
            return Receipt(session=session.id)
        verb = "send" if isinstance(action, Discard) else cast(Verb, action.type)
        driver = self._driver(session, verb)
        if verb in _REVIVING and session.pid is None and session.cwd:
            self._admit(session.cwd)
        return await driver.perform(action, session)

    def _driver(self, session: Session, verb: Verb) -> Driver:
        way = self._ways(session)[verb]
        if not isinstance(way, Driver):
            raise ObstacleError(way)
        return way

    def _ways(self, session: Session) -> dict[Verb, Driver | Obstacle]:
        """The first driver with an opinion on a verb decides it."""
        ways: dict[Verb, Driver | Obstacle] = {}
        for driver in self._drivers:
            for verb, obstacle in driver.offers(session).items():
                if verb == "ask" or not (session.watch_only or session.parent):
                    ways.setdefault(verb, obstacle or driver)
        # Taking over a process that runs only moves an agent which its user has started there.
        if session.pid is None and session.cwd and not workspaces.seems_allowed(session.cwd, self._allowed()):
            ways |= {verb: "outside_workspaces" for verb in _REVIVING if isinstance(ways.get(verb), Driver)}
        return {verb: ways.get(verb) or _unoffered(session, verb) for verb in VERBS}


def _unoffered(session: Session, verb: Verb) -> Obstacle:
    if session.watch_only:
        return "watch_only"
    if session.parent:
        return "subagent"
    if verb in ("resume", "takeover", "ask"):
        return "unsupported"
    if session.pid is None:
        return "unsure_process" if session.state in ("working", "needs_you") else "not_running"
    if verb in ("set_model", "set_mode"):
        return "not_owned"
    return "unsupported" if session.pane else "no_terminal"
