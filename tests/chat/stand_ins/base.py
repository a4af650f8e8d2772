"""What every platform's stand-in offers. It serves on loopback from a thread of its own, so tests can be plain."""

import asyncio
import itertools
import json
import re
import threading
import time as clock
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from aiohttp import web

from tests.chat.stand_ins.screen import Screen
from tests.support.server import wait_until

SEND_FAULTS = ("rate_limit", "server_error", "error_in_200", "bad_markup", "expired_token", "expired_address")


class Pressable(NamedTuple):
    label: str
    value: str
    message: "Sent"


@dataclass
class Sent:
    """`room` is a group's id, or in a direct chat the person's. `wire` is the request as it came."""

    id: str
    room: str
    screen: Screen = field(repr=False)
    wire: object = field(repr=False)
    image: bytes | None = field(default=None, repr=False)
    buttons: list[Pressable] = field(default_factory=list, repr=False)
    at: float = field(default_factory=clock.perf_counter)

    @property
    def text(self):
        return self.screen.text

    def button(self, label):
        return next(one for one in self.buttons if re.search(label, one.label))


class Said(NamedTuple):
    """`group` is None in a direct chat."""

    text: str
    sender: str
    group: str | None
    time: float
    reply_to: Sent | None


class StandIn:
    """`with Telegram() as phone:`. A platform fills in the class's values, and the methods of the last section."""

    platform: str
    owner, stranger, group, other_group = "42", "666", "-1001", "-1002"
    has_buttons = has_replies = has_images = True
    faults = ("rate_limit", "server_error")
    """Those of SEND_FAULTS that it can have."""

    def __init__(self, tls=None):
        self.sent, self.violations, self.connections, self.acknowledged = [], [], 0, 0
        self.numbers, self.sockets, self.silent = itertools.count(1000), [], set()
        self._tls, self._faults, self._read, self._last = tls, Counter(), 0, None

    def __enter__(self):
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self._thread.start()
        self.call(self._start())
        return self

    def __exit__(self, failure, *_):
        self.call(self._stop())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()
        assert failure or not self.violations, self.violations

    def settings(self, **changes):
        """Its table of the config, in which `owner` and `group` are admitted."""
        return {"api_url": self.url, "allow": [self.owner], "groups": [self.group], **self.credentials(), **changes}

    def config(self, **changes):
        lines = [f"{name} = {json.dumps(value)}" for name, value in self.settings(**changes).items()]
        return "\n".join([f"[chat.{self.platform}]", *lines, ""])

    def say(self, text, sender=None, group=None, time=None, reply_to=None, **more):
        """`more` is the platform's own, such as fields of the message."""
        self.push(self.message(Said(text, sender or self.owner, group, time or clock.time(), reply_to), **more))

    def press(self, button, sender=None):
        self.push(self.click(button, sender or self.owner))

    def push(self, event):
        self._last = event
        self.call(self.deliver(event))

    def redeliver(self):
        """The last message or press, once more."""
        self.call(self.deliver(self._last))

    def expect(self, pattern="", timeout=20):
        """The next message whose visible text matches. Those before it count as read."""
        return self._next(lambda one: one.image is None and re.search(pattern, one.text), pattern, timeout)

    def expect_image(self, timeout=20):
        return self._next(lambda one: one.image, "an image", timeout)

    def ask(self, text, pattern="", **how):
        """Says it, and expects a message that is sent afterwards."""
        self._read = len(self.sent)
        self.say(text, **how)
        return self.expect(pattern)

    def unread(self):
        return self.sent[self._read :]

    def wait_connected(self, after=0):
        wait_until(lambda: self.connections > after, describe=lambda: f"no connection. {self.violations}")

    def fail(self, fault, times=1):
        """The next sends meet this fault."""
        assert fault in self.faults
        self._faults[fault] += times

    def faults_left(self):
        return self._faults.total()

    def drop(self):
        """Cuts each connection, with no goodbye."""
        self.call(self._drop())

    def go_silent(self):
        """Connections stay open, and nothing more comes through them. New ones work."""
        self.silent.update(request.transport for request, _ in self.sockets)

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(30)

    # For the platforms' stand-ins.

    def takes(self, fault):
        """Whether this request is to meet the fault."""
        due = self._faults[fault] > 0
        self._faults[fault] -= due
        return due

    def record(self, room, screen=None, wire=None, buttons=(), image=None, id=None):  # noqa: A002
        """`buttons` are pairs of a label and a value."""
        sent = Sent(id or str(next(self.numbers)), str(room), screen or Screen(""), wire, image)
        sent.buttons = [Pressable(label, value, sent) for label, value in buttons]
        self.sent.append(sent)
        return sent

    async def accept(self, request):
        """A WebSocket that `drop` and `go_silent` reach. Read it with `frames`, and count it in `connections`."""
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        self.sockets.append((request, socket))
        return socket

    async def frames(self, request, socket):
        transport = request.transport
        try:
            async for frame in socket:
                if transport in self.silent:
                    continue
                if frame.type == web.WSMsgType.PING:
                    await socket.pong(frame.data)
                elif frame.type in (web.WSMsgType.TEXT, web.WSMsgType.BINARY):
                    yield frame.data
        finally:
            self.sockets = [pair for pair in self.sockets if pair[1] is not socket]

    def live_socket(self):
        """The newest that is neither closed nor silent."""
        alive = (one for request, one in reversed(self.sockets) if request.transport not in {None, *self.silent})
        return next((one for one in alive if not one.closed), None)

    def _next(self, holds, wanted, timeout):
        def find():
            return next((at + 1 for at in range(self._read, len(self.sent)) if holds(self.sent[at])), None)

        def describe():
            return f"wanted {wanted!r} in {[one.text for one in self.unread()]}. {self.violations}"

        self._read = wait_until(find, timeout, describe)
        return self.sent[self._read - 1]

    async def _start(self):
        @web.middleware
        async def strictly(request, handler):
            try:
                return await handler(request)
            except (AssertionError, KeyError, TypeError, ValueError) as error:
                self.violations.append(f"{request.path}: {error!r}")
                raise web.HTTPBadRequest from None

        application = web.Application(middlewares=[strictly], client_max_size=50 << 20)
        application.add_routes(self.routes())
        self._runner = web.AppRunner(application, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._tls).start()
        self.url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"
        self.socket_url = self.url.replace("http", "ws", 1)

    async def _drop(self):
        for request, _ in self.sockets:
            if request.transport:
                request.transport.abort()
        self.sockets = []

    async def _stop(self):
        await self._drop()
        await self._runner.cleanup()

    # What a platform fills in. An assertion that fails in a route is a breach of the contract, and fails the test.

    def credentials(self):
        raise NotImplementedError

    def routes(self):
        raise NotImplementedError

    def message(self, said, **more):
        """The platform's event for it."""
        raise NotImplementedError

    def click(self, button, sender):
        raise NotImplementedError

    async def deliver(self, event):
        """Sends it to the client. When the client has acknowledged it, `acknowledged` goes up by one."""
        raise NotImplementedError
