"""Starts chat when the settings first call for it, keeps it in step with them, and answers the page for it."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

from tailtower.config.keys import with_values
from tailtower.config.live import LiveConfig
from tailtower.model.audit import Actor
from tailtower.model.chat import Link
from tailtower.model.chat_page import ChatConversation, ChatStatus, PairedSender, PairingCode, SettingValue, Tested
from tailtower.model.errors import AgentError, BadRequestError, NotFoundError
from tailtower.model.protocols import Actions, Sharing, Watched
from tailtower.model.updates import ChatChanged
from tailtower.privacy.door import Door
from tailtower.store.audit import Audit
from tailtower.store.chat import PAIRING_SECONDS, ChatStore
from tailtower.tower.tower import Tower

if TYPE_CHECKING:
    from tailtower.chat.service import ChatService


class Reach(NamedTuple):
    """The agents that a server shows and steers: this machine's, or with `sharing` those of a whole fleet."""

    sessions: Watched
    actions: Actions
    sharing: Sharing | None = None


class ChatHost:
    def __init__(self, tower: Tower, reach: Reach, config: LiveConfig, door: Callable[[], Door], may_act: bool) -> None:
        self.service: ChatService | None = None
        self._tower, self._reach, self._config, self._door, self._may_act = tower, reach, config, door, may_act
        self._started = time.time()
        self._ready = asyncio.Event()

    async def run(self) -> None:
        """Until cancelled."""
        changed = asyncio.Event()
        self._config.listeners.append(changed.set)
        try:
            while True:
                changed.clear()
                if self.service is None and self._config.current.wants_chat:
                    self.service = await self._start()
                if self.service:
                    await self.service.configure()
                    self._ready.set()
                await changed.wait()
        finally:
            if self.service:
                await self.service.aclose()

    async def _start(self) -> "ChatService":
        await asyncio.to_thread(import_module, "tailtower.chat.service")  # The page need not wait for aiohttp.
        from tailtower.chat.service import ChatService

        await asyncio.to_thread(self._door().warm_up)
        return ChatService(
            sessions=self._reach.sessions,
            actions=self._reach.actions,
            database=self._tower.records.durable,
            config=lambda: self._config.current,
            door=self._door,
            may_act=self._may_act,
            changed=self._announce,
            started=self._started,
            sharing=self._reach.sharing,
        )

    def status(self) -> ChatStatus:
        config, health = self._config.current, self.service.links.health if self.service else {}
        links = [
            health.get(platform) or Link(platform, "connecting", time.time())
            for platform, settings in config.chat.items()
            if settings.enabled
        ]
        failing = self.service.notifier.failing_pushes() if self.service else []
        return ChatStatus(bool(config.messenger.model), [*links, *failing])

    async def conversation(self) -> ChatConversation:
        return await self.service.page.conversation() if self.service else ChatConversation([], None, None)

    async def hear(self, text: str, actor: Actor) -> None:
        (await self._running()).reception.hear_page(text, actor.name)

    async def test_link(self, platform: str) -> Tested:
        return await (await self._running()).page.test_link(platform)

    async def test_model(self, changes: Mapping[str, SettingValue]) -> Tested:
        from tailtower.chat.messenger import Messenger, MessengerError
        from tailtower.config.changes import checked_changes

        config = self._config.current
        tried = with_values(config, checked_changes(("messenger",), changes, config, config))
        try:
            return Tested(True, await Messenger(tried.messenger).check())
        except MessengerError as error:
            raise AgentError(str(error)) from None

    def pairings(self) -> list[PairedSender]:
        return [
            PairedSender(one.platform, one.sender, None if one.direct else one.room, one.time)
            for one in self._store.pairings()
        ]

    def offer_pairing(self, actor: Actor) -> PairingCode:
        from tailtower.chat.codes import PAIRING_LENGTH, new_code

        if not any(settings.enabled for settings in self._config.current.chat.values()):
            raise BadRequestError("no chat platform is set up")
        self._store.offer_pairing(code := new_code(PAIRING_LENGTH), actor)
        return PairingCode(code, time.time() + PAIRING_SECONDS)

    def revoke(self, platform: str, sender: str, actor: Actor) -> None:
        if not self._store.unpair(f"{platform}:{sender}", actor):
            raise NotFoundError("that sender is not paired")
        self._announce()

    def audited(self, actor: Actor, action: str) -> AbstractContextManager[object]:
        return Audit(self._tower.records.durable).noting(actor, action)

    @property
    def _store(self) -> ChatStore:
        return ChatStore(self._tower.records.durable)

    async def _running(self) -> "ChatService":
        if not self._config.current.wants_chat:
            raise BadRequestError("no model or chat platform is set up")
        await self._ready.wait()
        return cast("ChatService", self.service)

    def _announce(self) -> None:
        self._tower.hub.publish(ChatChanged())
