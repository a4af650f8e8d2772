"""Being in the fleet. Each connection starts from nothing: it reads the bucket, mends its own keys, then beats."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.errors import BucketNotFoundError
from nats.js.kv import KeyValue

from tailtower.config.schema import Fleet
from tailtower.fleet import subjects
from tailtower.fleet.answering import Answering, Answers
from tailtower.fleet.calls import Calls
from tailtower.fleet.connection import connect
from tailtower.fleet.mirror import Mirror
from tailtower.fleet.publisher import Publisher
from tailtower.fleet.wire import Beat
from tailtower.model.errors import TailtowerError
from tailtower.model.protocols import Sessions
from tailtower.privacy.door import Door

RETRY_SECONDS = 1
logger = logging.getLogger(__name__)


@dataclass
class Offer:
    """What a serving member gives the others. A guest has none."""

    local: Sessions
    door: Callable[[], Door]
    answers: Answers
    steered_by: Callable[[], tuple[str, ...]]


class Membership:
    def __init__(self, settings: Fleet, run: str, mirror: Mirror, calls: Calls, offer: Offer | None) -> None:
        self.tried = asyncio.Event()
        """Set once the first connection is in step, or has failed."""
        self._settings, self._run, self._mirror, self._calls, self._offer = settings, run, mirror, calls, offer
        self._name, self._numbers = mirror.name, itertools.count()

    async def run(self) -> None:
        while True:
            try:
                await self._connected()
            except* (OSError, nats.errors.Error, TailtowerError) as failures:
                problem = str(failures.exceptions[0]) or "the NATS server does not answer"
                if problem != self._mirror.problem:
                    logger.warning("fleet: %s", problem)
                self._mirror.set_problem(problem)
            self.tried.set()
            await asyncio.sleep(RETRY_SECONDS)

    async def _connected(self) -> None:
        closed = asyncio.Event()

        async def on_closed() -> None:
            closed.set()

        async def on_error(error: Exception) -> None:
            logger.debug("fleet: %s", error)

        client = await connect(self._settings, self._name, on_closed, on_error)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._take_part(client, tasks))
                await closed.wait()
                raise ConnectionError("the connection to NATS was lost")
        finally:
            self._calls.send = None
            with contextlib.suppress(OSError, nats.errors.Error):
                await asyncio.wait_for(client.close(), 1)

    async def _take_part(self, client: Client, tasks: asyncio.TaskGroup) -> None:
        async def send(subject: str, payload: bytes) -> None:
            try:
                await client.publish(subject, payload)
            except nats.errors.Error as error:
                raise ConnectionError(error) from error

        async def listen(subject: str, hear: Callable[[str, bytes], None]) -> None:
            async def on_message(message: Msg) -> None:
                hear(message.subject, message.data)

            await client.subscribe(subject, cb=on_message)

        bucket = await _bucket(client)
        await listen(subjects.answer("*", self._name, self._run, "*"), self._calls.hear)
        self._calls.send = send
        await bucket.put(subjects.clock_key(self._name), self._beat())
        watcher = await bucket.watchall(inactive_threshold=30)
        entries = {}
        while entry := await watcher.updates():  # type: ignore[no-untyped-call]
            entries[entry.key] = entry
        stored = self._take_all(entries)
        self.tried.set()
        tasks.create_task(self._watch(watcher))
        tasks.create_task(self._check())
        if offer := self._offer:
            answering = Answering(self._name, send, offer.answers, offer.door)
            publisher = Publisher(self._name, offer.local, offer.door, bucket, stored)
            await listen(subjects.ask("*", self._name), answering.hear)
            tasks.create_task(publisher.listen())
            tasks.create_task(publisher.write())
            try:
                await publisher.in_step.wait()
                while True:
                    await bucket.put(subjects.beat_key(self._name), self._beat())
                    await asyncio.sleep(self._settings.heartbeat_seconds)
            finally:
                answering.close()

    def _take_all(self, entries: dict[str, KeyValue.Entry]) -> dict[str, int]:
        """Returns this machine's own summaries, hashed."""
        now = _stamp(entries[subjects.clock_key(self._name)])
        for key in set(self._mirror.keys()) - entries.keys():
            self._mirror.take_session(key, None)
        for entry in entries.values():
            self._take(entry, max(0, now - _stamp(entry)))
        self._mirror.set_problem(None)
        own = f"{self._name}.session."
        return {key: hash(entry.value) for key, entry in entries.items() if key.startswith(own) and entry.value}

    def _take(self, entry: KeyValue.Entry, age: float = 0) -> None:
        name, _, rest = entry.key.partition(".")
        if name == self._name:
            return
        with contextlib.suppress(ValueError, RecursionError):
            if rest == "beat" and entry.value:
                self._mirror.take_beat(name, msgspec.json.decode(entry.value, type=Beat), age)
            elif rest.startswith("session."):
                self._mirror.take_session(entry.key, entry.value)

    async def _watch(self, watcher: KeyValue.KeyWatcher) -> None:
        async for entry in watcher:
            if entry:
                self._take(entry)

    async def _check(self) -> None:
        while True:
            await asyncio.sleep(min(1, self._settings.heartbeat_seconds))
            self._mirror.check()

    def _beat(self) -> bytes:
        beat = Beat(
            run=self._run,
            number=next(self._numbers),
            sent=time.time(),
            every=self._settings.heartbeat_seconds,
            steered_by=self._offer.steered_by() if self._offer else (),
        )
        return msgspec.json.encode(beat)


async def _bucket(client: Client) -> KeyValue:
    stream = client.jetstream()
    try:
        return await stream.key_value(subjects.BUCKET)
    except BucketNotFoundError:
        return await stream.create_key_value(bucket=subjects.BUCKET, direct=False)


def _stamp(entry: KeyValue.Entry) -> float:
    return float(entry.created.timestamp())  # type: ignore[union-attr]
