"""Requests that an agent's hook hands over."""

import asyncio
import logging

from tailtower.control.driver import Driver, Offers
from tailtower.model.actions import Receipt, SessionAction
from tailtower.model.errors import ObstacleError
from tailtower.model.session import Session
from tailtower.model.steering import Steering

logger = logging.getLogger(__name__)


class HookDriver(Driver):
    channel = "hook"

    def offers(self, session: Session) -> Offers:
        return {}

    def describe(self, session: Session, steering: Steering) -> None:
        if session.attention and not session.attention.request:
            from tailtower.control.hook.place import is_installed
            from tailtower.sources.recipes.hook import HookRecipe

            source = self.ground.tower.catalog.sources.get(session.source)
            if source and source.recipe(HookRecipe) and not is_installed():
                steering.to_answer = "tailtower hook install"

    async def perform(self, action: SessionAction, session: Session) -> Receipt:
        raise ObstacleError("unsupported")

    async def run(self) -> None:
        from tailtower.control.hook.listener import listening
        from tailtower.control.hook.visit import Visits
        from tailtower.sources.recipes.hook import HookRecipe

        sources = self.ground.tower.catalog.sources
        recipes = {name: recipe for name, source in sources.items() if (recipe := source.recipe(HookRecipe))}
        exemptions = {name: recipe.exemptions for name, recipe in recipes.items()}
        try:
            async with listening(Visits(self.ground, recipes).receive, exemptions):
                await asyncio.Future()
        except OSError as error:
            logger.warning("hooks cannot reach this server: %s", error)
