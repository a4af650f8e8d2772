"""Keeps a courier for each recipient that this process holds."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable
from functools import partial

from tailtower.chat.channel import ChannelError
from tailtower.chat.links import Links
from tailtower.chat.notify.courier import Courier
from tailtower.chat.notify.mutes import Mutes
from tailtower.chat.notify.push import Push, link_name
from tailtower.chat.notify.recipients import ChatRecipient, Recipient
from tailtower.chat.office import Office
from tailtower.chat.reception import Reception
from tailtower.history.notices.rules import Rules
from tailtower.model.chat import Link

# A message that is on its way must be noted as sent, or the next start would send it again.
CLOSING_SECONDS = 1
logger = logging.getLogger(__name__)


class Notifier:
    def __init__(
        self, office: Office, links: Links, reception: Reception, started: float, changed: Callable[[], None]
    ) -> None:
        self._office, self._links, self._looking, self._started = office, links, reception.looking, started
        self._mutes = Mutes(office.store, self._wake)
        self._couriers: dict[str, Courier] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._failing: dict[str, Link] = {}
        self._closed, self._changed = False, changed
        reception.commands.handlers |= {"mute": self._mutes.mute, "unmute": self._mutes.unmute}
        reception.acting.steered = self._steered

    def review(self) -> None:
        """After a change of the links or the settings."""
        if self._closed:
            return
        wanted = {
            name: partial(self._serve, ChatRecipient(self._office, name), name in self._links.shared)
            for name in self._links.channels
        }
        for number, url in enumerate(self._office.config().notify.push, 1):
            wanted[url] = partial(self._push, url, number)
        for name in self._tasks.keys() - wanted.keys():
            self._tasks.pop(name).cancel()
            self._failing.pop(name, None)
        for name in wanted.keys() - self._tasks.keys():
            self._tasks[name] = asyncio.create_task(wanted[name]())
        self._wake()

    def failing_pushes(self) -> list[Link]:
        """A push URL holds no connection, so only a failure says anything of it."""
        return list(self._failing.values())

    async def aclose(self) -> None:
        self._closed = True
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CLOSING_SECONDS):
                for courier in list(self._couriers.values()):
                    await courier.sending.acquire()
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _serve(self, recipient: Recipient, shared: bool) -> None:
        courier = Courier(self._office, self._looking, recipient, self._rules, self._started)
        if shared:
            courier.start_afresh()
        self._couriers[recipient.name] = courier
        try:
            await courier.run()
        finally:
            if self._couriers.get(recipient.name) is courier:
                del self._couriers[recipient.name]

    async def _push(self, url: str, number: int) -> None:
        def tried(problem: str | None) -> None:
            if problem and url not in self._failing:
                logger.warning("%s", problem)
                self._failing[url] = Link(link_name(number), "down", time.time(), problem)
                self._changed()
            elif not problem and url in self._failing:
                del self._failing[url]
                self._changed()

        try:
            push = await asyncio.to_thread(Push, url, number, self._office.door, tried)
        except ChannelError as error:
            tried(str(error))
            return
        await self._links.hold(push.name, partial(self._serve, push), lambda _: None)

    def _rules(self) -> Rules:
        return Rules(self._office.config().notify, self._mutes.all())

    def _steered(self, session: str, when: float) -> None:
        for courier in self._couriers.values():
            courier.steer(session, when)

    def _wake(self) -> None:
        for courier in self._couriers.values():
            courier.wake()
