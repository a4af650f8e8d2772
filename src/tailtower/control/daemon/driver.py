"""Sessions that an agent's own daemon runs."""

from tailtower.control.driver import Driver, Offers
from tailtower.model.actions import Receipt, SessionAction
from tailtower.model.errors import ObstacleError
from tailtower.model.session import Session


class DaemonDriver(Driver):
    channel = "daemon"

    def offers(self, session: Session) -> Offers:
        return {}

    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        raise ObstacleError("unsupported")
