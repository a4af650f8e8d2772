"""One channel and its stand-in, with no server: each call is tried once, and what it raises reaches the test."""

import asyncio
import contextlib
import uuid

from tailtower.chat.channel import Channel, Ear, Part, Room
from tailtower.chat.http_session import http_session
from tailtower.chat.links import make_channel
from tailtower.config.schema import Chat
from tailtower.model.chat import note
from tests.support.server import wait_until


class Wired:
    """`with Wired(phone) as wire:`. `settings` change the phone's."""

    def __init__(self, phone, **settings):
        self.phone, self.heard, self._listening = phone, [], None
        self.direct, self.group = Room(phone.platform, phone.owner, True), Room(phone.platform, phone.group, False)
        self._settings = Chat(**phone.settings(**settings))

    def __enter__(self):
        self.phone.call(self._open())
        return self

    def __exit__(self, *_):
        self.phone.call(self._close())

    def listen(self, silence_seconds=Channel.silence_seconds):
        """Returns once it is connected, or raises why not."""
        self.channel.silence_seconds, up = silence_seconds, []

        async def start():
            self._listening = asyncio.create_task(self.channel.listen(Ear(lambda: up.append(1), self.heard.append)))

        before = self.phone.connections
        self.phone.call(start())
        wait_until(lambda: self._listening.done() or (up and self.phone.connections > before))
        if self._listening.done():
            self._listening.result()
        return self

    def wait_ended(self):
        wait_until(self._listening.done)
        self._listening.result()

    def hear(self, text="hello", **how):
        before = len(self.heard)
        self.phone.say(text, **how)
        return wait_until(lambda: self.heard[before:])[0]

    def send(self, message="hello", room=None, cause=None, key=None):
        """Returns the id of the last part."""
        message = note(message) if isinstance(message, str) else message
        room, texts = room or (cause.room if cause else self.direct), self.channel.split(message)
        for number, text in enumerate(texts, 1):
            part = Part(text, message.buttons if number == len(texts) else (), key or uuid.uuid4().hex)
            sent = self.phone.call(self.channel.send(room, part, cause))
        return sent

    def send_image(self, image, room=None, cause=None):
        self.phone.call(self.channel.send_image(room or self.direct, image, "image/png", cause))

    def check(self):
        return self.phone.call(self.channel.check())

    async def _open(self):
        self._http = http_session()
        try:
            self.channel = make_channel(self.phone.platform, self._settings, self._http)
        except Exception:
            await self._http.close()
            raise

    async def _close(self):
        if self._listening and self._listening.cancel():
            with contextlib.suppress(asyncio.CancelledError):
                await self._listening
        await self._http.close()
