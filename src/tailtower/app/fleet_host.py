"""Joins the fleet that the settings name. Nothing here is imported without one."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Callable
from functools import partial
from importlib import import_module

from tailtower.config.schema import Config
from tailtower.fleet.answers import answers
from tailtower.fleet.calls import Calls
from tailtower.fleet.mirror import Mirror
from tailtower.fleet.peers import Peers
from tailtower.fleet.sessions import Fleet
from tailtower.model.errors import TailtowerError
from tailtower.model.protocols import Actions
from tailtower.model.text import PrivacyLevel
from tailtower.privacy.door import Door
from tailtower.tower.tower import Tower


@contextlib.asynccontextmanager
async def joined(
    tower: Tower, gate: Actions, config: Callable[[], Config], door: Callable[[PrivacyLevel], Door], serving: bool
) -> AsyncIterator[tuple[Fleet, Actions]]:
    """A server goes on at once. A guest, such as a command, publishes nothing and waits for its first look."""
    settings, run = config().fleet, os.urandom(8).hex()
    if not settings.name:
        raise TailtowerError("[fleet] needs a name for this machine")
    calls = Calls(settings.name, run)
    mirror = Mirror(settings.name, tower.hub.publish, calls.cut)
    fleet, tried = Fleet(tower, Peers(mirror, calls)), asyncio.Event()

    async def take_part() -> None:
        await asyncio.to_thread(import_module, "nats")  # The page need not wait for it.
        from tailtower.fleet.membership import Membership, Offer

        offer = Offer(tower, partial(door, "secrets"), partial(answers, tower), lambda: config().fleet.steered_by)
        membership = Membership(settings, run, mirror, calls, offer if serving else None)
        membership.tried = tried
        await membership.run()

    async with asyncio.TaskGroup() as tasks:
        part = tasks.create_task(take_part())
        try:
            if not serving:
                await tried.wait()
            yield fleet, gate
        finally:
            fleet.following.close()
            part.cancel()
