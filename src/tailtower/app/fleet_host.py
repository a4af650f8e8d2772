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
from tailtower.store.chat import ChatStore
from tailtower.tower.tower import Tower

CONFIG_SECONDS = 0.5
NO_EXTRA = f"[fleet] needs more packages: {how_to_add('fleet')}"
logger = logging.getLogger(__name__)


class Joining:
    """What a serving member and a guest both have."""

    def __init__(self, tower: Tower, config: Callable[[], Config], door: Callable[[PrivacyLevel], Door]) -> None:
        self.settings = config().fleet
        if not (name := self.settings.name):
            raise TailtowerError("[fleet] needs a name for this machine")
        self._config, self._door, self._run = config, door, os.urandom(8).hex()
        self.tried = asyncio.Event()
        """Set once the first connection is in step, or has failed."""
        self._calls = Calls(name, self._run)
        self.mirror = Mirror(name, tower.hub.publish, self._calls.cut)
        self.peers = Peers(self.mirror, self._calls)
        totals = Totals(tower, self.peers, self.outgoing, lambda: config().fleet.answer_seconds)
        self.fleet = Fleet(tower, self.peers, totals, server_names(self.settings.url))

    def outgoing(self) -> Door:
        return self._door(self._config().fleet.redact).outward

    @contextlib.asynccontextmanager
    async def taking_part(self, offer: Offer | None) -> AsyncIterator[None]:
        """It does not wait for a connection."""
        part = asyncio.create_task(self._take_part(offer))
        part.add_done_callback(partial(self._ended, offer))
        try:
            yield
        finally:
            self.fleet.following.close()
            part.cancel()
            await asyncio.wait([part])

    async def _take_part(self, offer: Offer | None) -> None:
        try:
            await asyncio.to_thread(import_module, "nats")  # The page need not wait for it.
        except ImportError:
            logger.warning("fleet: %s", OwnWords(NO_EXTRA))
            self.mirror.set_problem(NO_EXTRA)
            return
        from tailtower.fleet.membership import Membership

        membership = Membership(self.settings, self._run, self.mirror, self._calls, offer, self.tried.set)
        async with asyncio.TaskGroup() as tasks:
            running = tasks.create_task(membership.run())
            while self._config().fleet.url:  # noqa: ASYNC110 - the settings are only to be had by asking
                await asyncio.sleep(CONFIG_SECONDS)
            membership.for_good = True
            running.cancel()
        self.mirror.leave()

    def _ended(self, offer: Offer | None, task: asyncio.Task[None]) -> None:
        self.tried.set()
        if offer:
            offer.leases.do_without()
        if not task.cancelled() and (error := task.exception()):
            logger.error("fleet: it has stopped", exc_info=error)
            self.mirror.set_problem("the fleet has stopped on an unexpected error, which the server's log shows")


@contextlib.asynccontextmanager
async def as_member(
    tower: Tower, gate: Actions, config: Callable[[], Config], door: Callable[[PrivacyLevel], Door], *, steerable: bool
) -> AsyncIterator[tuple[Fleet, FleetActions, Leases]]:
    """A server publishes its sessions and answers the others. Only a `steerable` one takes their actions."""

    def steered_by() -> tuple[str, ...]:
        """Stream mode shows no request, so here as on the page it locks control."""
        return config().fleet.steered_by if steerable and config().fleet.redact != "stream" else ()

    joining = Joining(tower, config, door)
    fleet, outgoing, audit = joining.fleet, joining.outgoing, Audit(tower.records.durable)
    leases = Leases(joining.mirror.name, joining.settings.heartbeat_seconds, ChatStore(tower.records.durable))
    steered = Steered(gate, audit, steered_by, outgoing)
    all_answers = partial(steered.answers, partial(answers, tower, outgoing))
    async with joining.taking_part(Offer(tower, outgoing, all_answers, steered_by, leases, OwnNames(outgoing))):
        yield fleet, FleetActions(gate, fleet, joining.peers, audit, partial(door, "secrets"), outgoing), leases
