"""A channel with its link and outbox, in this process, so that a test can shorten their pauses."""

import asyncio
import contextlib
import threading

import msgspec

from tailtower.chat import links, outbox
from tailtower.chat.channel import Room
from tailtower.config.folders import data_dir
from tailtower.config.schema import Chat, Privacy
from tailtower.model.chat import Message, note
from tailtower.privacy.door import Door
from tailtower.store.chat import ChatStore
from tailtower.store.durable import open_durable
from tests.support.server import wait_until


class Linked:
    """`heard` is what came in, and `waits` the pauses that the platform asked for. None is waited out."""

    def __init__(self, phone, monkeypatch, **settings):
        self.phone, self.heard, self.waits = phone, [], []
        self._settings = msgspec.convert(phone.settings(**settings), Chat)
        for module in (links, outbox):
            monkeypatch.setattr(module, "pause_after", self._pause)

    def __enter__(self):
        started = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run(started)))
        self._thread.start()
        assert started.wait(20)
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._done.set)
        self._thread.join()

    @property
    def health(self):
        return self.links.health[self.phone.platform]

    def wait(self, state="up"):
        wait_until(lambda: self.health.state == state, describe=lambda: f"{self.health} {self.phone.violations}")
        return self

    def hears(self, text):
        def find():
            return next((one for one in self.heard if one.text.strip() == text), None)

        return wait_until(find, describe=lambda: f"{self.heard} {self.health} {self.phone.violations}")

    def room(self, group=None):
        return Room(self.phone.platform, group or self.phone.owner, not group)

    def send(self, message, cause=None, group=None):
        message = message if isinstance(message, Message) else note(message)
        self.call(self.outbox.send(cause.room if cause else self.room(group), message, cause, patience=20))

    def check(self):
        return self.call(self.links.channels[self.phone.platform].check())

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

    def _pause(self, error, _failures):
        self.waits.append(getattr(error, "seconds", None))
        return 0.01

    async def _run(self, started):
        self._loop, self._done = asyncio.get_running_loop(), asyncio.Event()
        with contextlib.closing(open_durable(data_dir())) as database:
            self.links, door = links.Links(self.heard.append, lambda: None), Door("off", Privacy())
            self.outbox = outbox.Outbox(self.links, ChatStore(database), lambda: door)
            await self.links.configure({self.phone.platform: self._settings})
            started.set()
            await self._done.wait()
            await self.links.aclose()
