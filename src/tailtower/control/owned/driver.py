"""Sessions that the server starts and owns, over ACP."""

from pathlib import Path

from tailtower.control.driver import Driver, Offers
from tailtower.model.actions import Receipt, SessionAction, Start
from tailtower.model.errors import ObstacleError
from tailtower.model.session import Session
from tailtower.model.steering import Models, Startable


class OwnedDriver(Driver):
    channel = "owned"

    def offers(self, session: Session) -> Offers:
        return {}

    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        raise ObstacleError("unsupported")

    async def launch(self, action: Start, folder: Path) -> Receipt:
        raise ObstacleError("unsupported")

    async def startable(self) -> list[Startable]:
        return []

    async def models(self, agent: str) -> Models:
        raise ObstacleError("unsupported")

    def working(self) -> list[str]:
        """The owned sessions that are in the middle of a turn."""
        return []
