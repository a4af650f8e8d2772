"""Control of the made-up agents. Their process is the server's own, so no real driver may touch them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tailtower.config.schema import Config
from tailtower.control.driver import Driver, Ground, Offers
from tailtower.control.gate import VERBS, Gate
from tailtower.demo.stage import Stage, Wait
from tailtower.model.actions import Approve, Decision, Receipt, SessionAction
from tailtower.model.errors import ObstacleError
from tailtower.model.requests import Request
from tailtower.model.session import Session
from tailtower.model.steering import Launchpad, Models
from tailtower.tower.tower import Tower


class DemoGate(Gate):
    """A scene's request can be approved or rejected, and nothing else can be done."""

    def __init__(self, stage: Stage, tower: Tower, config: Callable[[], Config], serving: bool) -> None:
        super().__init__(tower, config, serving)

        def offer(wait: Wait) -> None:
            asked = Request(
                session=wait.log.id,
                channel="hook",
                tool=wait.tool,
                command=wait.command,
                cwd=wait.log.cwd,
                title=wait.title,
            )
            self.desk.open(asked, partial(_decide, stage, wait))

        stage.on_wait = offer
        for wait in stage.waits:
            offer(wait)

    def working(self) -> list[str]:
        return []

    async def launchpad(self, host: str | None = None) -> Launchpad:
        return Launchpad([], [])

    async def models(self, agent: str, host: str | None = None) -> Models:
        raise ObstacleError("demo")

    def _make_drivers(self, ground: Ground) -> tuple[Driver, ...]:
        return (_Untouchable(ground),)

    def _admit(self, workspace: str) -> Path:
        raise ObstacleError("demo")


class _Untouchable(Driver):
    def offers(self, session: Session) -> Offers:
        return dict.fromkeys(VERBS, "demo")

    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        raise ObstacleError("demo")


async def _decide(stage: Stage, wait: Wait, decision: Decision) -> None:
    stage.play_now(wait.sequel(isinstance(decision, Approve)))
