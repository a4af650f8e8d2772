"""A command's look at the fleet. It publishes nothing, and needs no server."""

import contextlib
import logging
from collections.abc import AsyncIterator, Callable

from tailtower.app.fleet_host import Joining
from tailtower.config.schema import Config
from tailtower.config.secrets import secret_values
from tailtower.fleet.sessions import Fleet
from tailtower.model.text import PrivacyLevel
from tailtower.privacy.door import Door
from tailtower.tower.tower import Tower


@contextlib.asynccontextmanager
async def as_guest(tower: Tower, config: Callable[[], Config]) -> AsyncIterator[Fleet]:
    def door(level: PrivacyLevel) -> Door:
        return Door(level, config().privacy, secret_values(config()))

    logging.getLogger("tailtower.fleet").setLevel(logging.ERROR)  # The command says itself what is missing.
    joining = Joining(tower, config, door)
    async with joining.taking_part(offer=None):
        await joining.tried.wait()
        yield joining.fleet
