"""Keeps each configured platform connected, and knows how its link stands."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Callable, Coroutine, Mapping
from pkgutil import resolve_name

import aiohttp

from tailtower.chat.channel import Channel, ChannelError, Ear, Incoming, TryAgainError
from tailtower.chat.faults import describe, pause_after
from tailtower.chat.http_session import http_session
from tailtower.config.locks import holding, run_lock
from tailtower.config.schema import Chat, ChatPlatform
from tailtower.model.chat import Link, LinkState
from tailtower.model.errors import OwnWords, Quoting
from tailtower.model.protocols import Sharing

CHANNELS: dict[ChatPlatform, str] = {
    "dingtalk": "tailtower.chat.channels.dingtalk:DingTalk",
    "feishu": "tailtower.chat.channels.feishu:Feishu",
    "telegram": "tailtower.chat.channels.telegram:Telegram",
    "slack": "tailtower.chat.channels.slack:Slack",
    "discord": "tailtower.chat.channels.discord:Discord",
    "cc_connect": "tailtower.chat.channels.bridge.channel:Bridge",
}
REFUSED_PAUSE = 60
STEADY_SECONDS = 10
TAKE_OVER_SECONDS = 3
logger = logging.getLogger(__name__)


def make_channel(platform: ChatPlatform, settings: Chat, http: aiohttp.ClientSession) -> Channel:
    channel: Channel = resolve_name(CHANNELS[platform])(settings, http)
    return channel


class Links:
    def __init__(
        self, hear: Callable[[Incoming], bool], changed: Callable[[], None], sharing: Sharing | None = None
    ) -> None:
        self.channels: dict[str, Channel] = {}
        """Those that this process holds."""
        self.shared: set[str] = set()
        """Those of them that another machine may have held before."""
        self.health: dict[str, Link] = {}
        self.http = http_session()
        self._hear, self._changed, self._sharing = hear, changed, sharing
        self._held: dict[ChatPlatform, tuple[Chat, asyncio.Task[None]]] = {}

    async def configure(self, platforms: Mapping[ChatPlatform, Chat]) -> None:
        """A change of who is admitted keeps the connection."""
        wanted: dict[ChatPlatform, Chat] = {name: settings for name, settings in platforms.items() if settings.enabled}
        for name, (settings, task) in list(self._held.items()):
            if name not in wanted or wanted[name].connection != settings.connection:
                task.cancel()
                await asyncio.wait([task])
                del self._held[name]
                self.health.pop(name, None)
        for name, settings in wanted.items():
            if name not in self._held:
                self._set(name, "connecting")
                self._held[name] = settings, asyncio.create_task(self._hold(name, settings))
        self._changed()

    async def aclose(self) -> None:
        await self.configure({})
        await self.http.close()

    def note_sending(self, platform: str, error: BaseException | None) -> None:
        if (link := self.health.get(platform)) and link.state == "up":
            self._set(platform, "up", error)

    async def hold(
        self, name: str, work: Callable[[bool], Coroutine[None, None, None]], waiting: Callable[[str], None]
    ) -> None:
        """Runs `work` while no other tailtower does, of this user or of the fleet. See `Sharing.share`."""
        async with holding(run_lock(name), TAKE_OVER_SECONDS, lambda: waiting("another tailtower holds this bot")):
            await (self._sharing.share(name, work, waiting) if self._sharing else work(False))

    async def _hold(self, platform: ChatPlatform, settings: Chat) -> None:
        # Two clients of one bot would each get some of its messages.
        bot = hashlib.sha256(repr((platform, settings.token, settings.client_id, settings.app_id)).encode()).hexdigest()
        name = f"bot-{bot[:16]}"

        def hear(incoming: Incoming) -> bool:
            # After a suspend, a message can come before the lease is seen to have run out.
            return (self._sharing is None or self._sharing.holds(name)) and self._hear(incoming)

        async def listen(shared: bool) -> None:
            (self.shared.add if shared else self.shared.discard)(platform)
            try:
                channel = self.channels[platform] = await asyncio.to_thread(make_channel, platform, settings, self.http)
                self._changed()
                await self._listen_forever(platform, channel, hear)
            except Exception as error:
                self._set(platform, "down", error)
            finally:
                self.channels.pop(platform, None)
                self._changed()

        def wait(why: str) -> None:
            self._set(platform, "elsewhere", ChannelError(Quoting(why, "the bot is left to another tailtower")))

        await self.hold(name, listen, wait)

    async def _listen_forever(self, platform: str, channel: Channel, hear: Callable[[Incoming], bool]) -> None:
        failures = 0
        while True:
            began, error = time.monotonic(), None
            try:
                await channel.listen(Ear(lambda: self._set(platform, "up"), hear))
            except Exception as raised:
                error = raised
            failures = 0 if time.monotonic() - began > STEADY_SECONDS else failures + 1
            self._set(platform, "down" if error else "connecting", error)
            if isinstance(error, ChannelError) and not isinstance(error, TryAgainError):
                await asyncio.sleep(REFUSED_PAUSE)
            elif error or failures > 1:
                await asyncio.sleep(pause_after(error, max(0, failures - 1)))

    def _set(self, platform: str, state: LinkState, error: BaseException | None = None) -> None:
        old, lead = self.health.get(platform), "cannot send: " * (state == "up")
        problem = lead + describe(error) if error else None
        if old is None or (old.state, old.problem) != (state, problem):
            if error:
                cause = error if isinstance(error, ChannelError) else OwnWords(describe(error))
                logger.warning("%s: %s%s", OwnWords(platform), OwnWords(lead), cause)
            elif state == "up" and old and old.problem:
                logger.warning("%s: it works again", OwnWords(platform))
            self.health[platform] = Link(
                platform, state, old.since if old and old.state == state else time.time(), problem
            )
            self._changed()
