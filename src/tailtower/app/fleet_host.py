"""Joins the fleet that the settings name. Nothing here is imported without one."""

import asyncio
import contextlib
import logging
import os
from collections.abc import AsyncIterator, Callable
from functools import partial
from importlib import import_module

from tailtower.config.schema import Config
from tailtower.fleet.actions import FleetActions
from tailtower.fleet.answers import answers
from tailtower.fleet.calls import Calls
from tailtower.fleet.leases import Leases
from tailtower.fleet.local import Offer
from tailtower.fleet.mirror import Mirror
from tailtower.fleet.names import OwnNames, server_names
from tailtower.fleet.peers import Peers
from tailtower.fleet.sessions import Fleet
from tailtower.fleet.steered import Steered
from tailtower.fleet.totals import Totals
from tailtower.model.errors import OwnWords, TailtowerError
from tailtower.model.itself import how_to_add
from tailtower.model.protocols import Actions
from tailtower.model.text import PrivacyLevel
from tailtower.privacy.door import Door
from tailtower.store.audit import Audit
from tailtower.tower.tower import Tower

CONFIG_SECONDS = 0.5
NO_EXTRA = f"[fleet] needs more packages: {how_to_add('fleet')}"
logger = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def joined(
    tower: Tower,
    gate: Actions,
    config: Callable[[], Config],
    door: Callable[[PrivacyLevel], Door],
    serving: bool,
    steerable: bool = False,
    leases: Leases | None = None,
) -> AsyncIterator[tuple[Fleet, Actions]]:
    """A server goes on at once. A guest, such as a command, publishes nothing and waits for its first look.

    A guest holds no token, so its actions stay on this machine. Only a `steerable` server takes those of others.
    """
    settings, run = config().fleet, os.urandom(8).hex()
    if not settings.name:
        raise TailtowerError("[fleet] needs a name for this machine")
    calls = Calls(settings.name, run)
    mirror = Mirror(settings.name, tower.hub.publish, calls.cut)

    def outgoing() -> Door:
        return door(config().fleet.redact).outward

    def steered_by() -> tuple[str, ...]:
        """Stream mode shows no request, so here as on the page it locks control."""
        return config().fleet.steered_by if steerable and config().fleet.redact != "stream" else ()

    peers, audit = Peers(mirror, calls), Audit(tower.records.durable)
    totals = Totals(tower, peers, outgoing, lambda: config().fleet.answer_seconds)
    fleet, tried = Fleet(tower, peers, totals, server_names(settings.url)), asyncio.Event()
    steered = Steered(gate, audit, steered_by, outgoing)
    all_answers = partial(steered.answers, partial(answers, tower, outgoing))
    offer = Offer(tower, outgoing, all_answers, steered.steered_by, leases, OwnNames(outgoing))

    async def take_part() -> None:
        try:
            await asyncio.to_thread(import_module, "nats")  # The page need not wait for it.
        except ImportError:
            logger.warning("fleet: %s", OwnWords(NO_EXTRA))
            mirror.set_problem(NO_EXTRA)
            return
        from tailtower.fleet.membership import Membership

        membership = Membership(settings, run, mirror, calls, offer if serving else None)
        membership.tried = tried
        async with asyncio.TaskGroup() as tasks:
            running = tasks.create_task(membership.run())
            while config().fleet.url:  # noqa: ASYNC110 - the settings are only to be had by asking
                await asyncio.sleep(CONFIG_SECONDS)
            membership.for_good = True
            running.cancel()
        mirror.leave()

    def ended(task: asyncio.Task[None]) -> None:
        tried.set()
        if leases:
            leases.do_without()
        if not task.cancelled() and (error := task.exception()):
            logger.error("fleet: it has stopped", exc_info=error)
            mirror.set_problem("the fleet has stopped on an unexpected error, which the server's log shows")

    part = asyncio.create_task(take_part())
    part.add_done_callback(ended)
    try:
        if not serving:
            await tried.wait()
        yield fleet, FleetActions(gate, fleet, peers, audit, partial(door, "secrets"), outgoing) if serving else gate
    finally:
        fleet.following.close()
        part.cancel()
        await asyncio.wait([part])
