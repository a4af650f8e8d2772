"""Requests that an agent's hook hands over."""

from tailtower.control.driver import Driver, Offers
from tailtower.model.actions import Receipt, SessionAction
from tailtower.model.errors import ObstacleError
from tailtower.model.session import Session


class HookDriver(Driver):
    channel = "hook"

    def offers(self, session: Session) -> Offers:
        return {}

    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        raise ObstacleError("unsupported")
