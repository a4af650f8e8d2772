"""Starts chat when the settings first call for it, and keeps it in step with them."""

import asyncio
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from tailtower.config.live import LiveConfig
from tailtower.model.protocols import Actions
from tailtower.model.updates import ChatChanged
from tailtower.privacy.door import Door
from tailtower.tower.tower import Tower

if TYPE_CHECKING:
    from tailtower.chat.service import ChatService


class ChatHost:
    def __init__(self, tower: Tower, actions: Actions, config: LiveConfig, may_act: bool) -> None:
        self.service: ChatService | None = None
        self._tower, self._actions, self._config, self._may_act = tower, actions, config, may_act

    async def run(self, door: Callable[[], Door]) -> None:
        """Until cancelled."""
        changed = asyncio.Event()
        self._config.listeners.append(changed.set)
        try:
            while True:
                changed.clear()
                if self.service is None and self._config.current.wants_chat:
                    self.service = await self._start(door)
                if self.service:
                    await self.service.configure()
                await changed.wait()
        finally:
            if self.service:
                await self.service.aclose()

    async def _start(self, door: Callable[[], Door]) -> "ChatService":
        await asyncio.to_thread(import_module, "tailtower.chat.service")  # The page need not wait for aiohttp.
        from tailtower.chat.service import ChatService

        await asyncio.to_thread(door().warm_up)
        tower, config = self._tower, self._config
        return ChatService(
            tower,
            self._actions,
            tower.records.durable,
            lambda: config.current,
            door,
            self._may_act,
            lambda: tower.hub.publish(ChatChanged()),
        )
