"""Sessions in tmux panes."""

from pathlib import Path

from tailtower.control.driver import Driver, Ground, Offers
from tailtower.control.owned.driver import OwnedDriver
from tailtower.model.actions import Receipt, Run, SessionAction
from tailtower.model.errors import ObstacleError
from tailtower.model.session import Session
from tailtower.model.steering import Screen


class TmuxDriver(Driver):
    channel = "tmux"

    def offers(self, session: Session) -> Offers:
        return {}

    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        raise ObstacleError("unsupported")

    def __init__(self, ground: Ground, owned: OwnedDriver) -> None:
        super().__init__(ground)
        self._owned = owned

    @property
    def available(self) -> bool:
        return False

    async def launch(self, action: Run, folder: Path) -> Receipt:
        raise ObstacleError("unsupported")

    async def screen(self, session: Session) -> Screen:
        raise ObstacleError("unsupported")
