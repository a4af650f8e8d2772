"""One look at the fleet, as a guest and without reading any log."""

import asyncio
import os
from importlib.util import find_spec

from tailtower.config.schema import Fleet
from tailtower.model.errors import TailtowerError
from tailtower.model.fleet import Member
from tailtower.model.itself import how_to_add


def need_extra(*modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise TailtowerError(f"a fleet needs more packages: {how_to_add('fleet')}")


async def members_now(settings: Fleet) -> list[Member]:
    """This machine comes first, with its `problem` if it cannot connect."""
    need_extra("nats")
    from tailtower.fleet.calls import Calls
    from tailtower.fleet.membership import Membership
    from tailtower.fleet.mirror import Mirror

    name, run = str(settings.name), os.urandom(8).hex()
    mirror = Mirror(name, lambda _: None, lambda _: None)
    tried = asyncio.Event()
    membership = Membership(settings, run, mirror, Calls(name, run), None, tried.set)
    async with asyncio.TaskGroup() as tasks:
        guest = tasks.create_task(membership.run())
        await tried.wait()
        members = mirror.members()
        guest.cancel()
    return members
