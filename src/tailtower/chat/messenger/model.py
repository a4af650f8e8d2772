"""Asks the configured model, within bounds, and says in one line why that failed."""

import asyncio
import contextlib
from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING

from tailtower.config import schema
from tailtower.model.errors import TailtowerError
from tailtower.model.language import t

if TYPE_CHECKING:
    from tailtower.chat.messenger.wire import Function, Wire

ADDRESSES = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
CHECK_SECONDS = 20
# Two threads that import the same packages can each meet the other's half-loaded module.
_LOADING = Lock()


class MessengerError(TailtowerError):
    """It never quotes the provider, whose text can hold a key."""


class Messenger:
    """The model under one reading of the settings."""

    def __init__(self, settings: schema.Messenger) -> None:
        self.settings = settings
        self._retired = False
        self._clocks: set[asyncio.Timeout] = set()

    async def check(self) -> str:
        """One tiny request. Returns the model's name, or raises `MessengerError`."""
        await self.ask("Reply with the word OK.", "OK?", seconds=min(CHECK_SECONDS, self.settings.timeout_seconds))
        return self.settings.model or ""

    async def ask(
        self,
        instructions: str,
        prompt: str,
        *,
        briefing: str | None = None,
        tools: Sequence["Function"] = (),
        retries: int = 0,
        seconds: float | None = None,
    ) -> str:
        """Its closing words. All that is passed must be masked already. What a tool raises comes out as it is."""
        seconds = seconds or self.settings.timeout_seconds
        wire = await asyncio.to_thread(self._wire, instructions, tools, retries)
        try:
            async with wire.http, asyncio.timeout(0 if self._retired else seconds) as clock:
                self._clocks.add(clock)
                try:
                    return await wire.run(prompt, briefing)
                finally:
                    self._clocks.discard(clock)
        except TimeoutError:
            if self._retired:
                raise MessengerError(t("the model's settings changed meanwhile", "模型设置刚刚改变")) from None
            raise MessengerError(
                t(f"the model did not answer within {seconds:g} s", f"模型在 {seconds:g} 秒内没有回应")
            ) from None

    def retire(self) -> None:
        """Ends what is under way, so that nothing more goes to an address that the settings no longer name."""
        self._retired = True
        for clock in self._clocks:
            if not clock.expired():
                clock.reschedule(0)

    def warm_up(self) -> None:
        """Makes the first answer quick. For a background thread; it asks nothing."""
        with contextlib.suppress(MessengerError):
            self._wire("", (), 0)

    def _wire(self, instructions: str, tools: Sequence["Function"], retries: int) -> "Wire":
        if not self.settings.model:
            raise MessengerError(t("messenger.model is not set", "未设置 messenger.model"))
        address = (self.settings.base_url or "").strip() or ADDRESSES.get(self.settings.provider, "")
        with _LOADING:
            from tailtower.chat.messenger.wire import Wire

            return Wire(self.settings, address, instructions, tools, retries)
