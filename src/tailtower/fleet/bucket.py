"""The fleet's key-value bucket, over one connection."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from typing import NamedTuple

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import api, errors
from nats.js.kv import KeyValue

from tailtower.fleet import subjects
from tailtower.fleet.clock import ServerClock
from tailtower.fleet.mirror import MISSED_BEATS
from tailtower.model.errors import TailtowerError

STREAM = f"KV_{subjects.BUCKET}"
PREFIX = f"$KV.{subjects.BUCKET}."
HEADER_BYTES = 256


class Entry(NamedTuple):
    """`value` is empty for a deleted key. `stamp` is when the server stored it, by its own clock."""

    key: str
    value: bytes
    revision: int
    stamp: float


class Bucket:
    def __init__(self, client: Client, keys: KeyValue) -> None:
        self.client, self.keys = client, keys
        self.largest = client.max_payload - HEADER_BYTES

    @classmethod
    async def open(cls, client: Client) -> "Bucket":
        stream = client.jetstream()
        try:
            return cls(client, await stream.key_value(subjects.BUCKET))
        except errors.BucketNotFoundError:
            # Not `create_key_value`, which allows roll-ups: a header by which any writer can erase every key.
            await stream.add_stream(
                name=STREAM,
                subjects=[f"{PREFIX}>"],
                max_msgs_per_subject=1,
                discard=api.DiscardPolicy.NEW,
                deny_delete=True,
                allow_direct=False,
                allow_rollup_hdrs=False,
            )
            return cls(client, await stream.key_value(subjects.BUCKET))
        except (errors.ServiceUnavailableError, nats.errors.NoRespondersError):
            raise TailtowerError("the NATS server has no JetStream: start it with -js") from None

    async def put(self, key: str, value: bytes) -> None:
        """An empty value deletes the key."""
        await (self.keys.put(key, value) if value else self.keys.delete(key))
        heed_cancel()

    async def swap(self, key: str, value: bytes, revision: int) -> int:
        """Writes only over that revision, which is 0 for a key that is not there."""
        try:
            revision = await self.keys.update(key, value, last=revision)
        except errors.KeyWrongLastSequenceError:
            raise ConnectionError("this machine's keys were changed from elsewhere") from None
        heed_cancel()
        return revision


class Watch:
    """Every key, then every change. It fails at a gap or a silence, which the client's own watcher would hide."""

    def __init__(self, client: Client, every: float) -> None:
        self._client, self._every = client, max(every, 0.5)
        self._messages: asyncio.Queue[Msg] = asyncio.Queue()
        self._count = 0

    async def look(self) -> tuple[dict[str, Entry], ServerClock]:
        inbox = self._client.new_inbox()
        await self._client.subscribe(inbox, cb=self._messages.put)
        config = api.ConsumerConfig(
            deliver_subject=inbox,
            filter_subject=f"{PREFIX}>",
            ack_policy=api.AckPolicy.NONE,
            flow_control=True,
            idle_heartbeat=2 * self._every,
            inactive_threshold=5,
            mem_storage=True,
            num_replicas=1,
        )
        asked = time.monotonic()
        consumer = await self._client.jetstream().add_consumer(STREAM, config)
        heed_cancel()
        clock, entries = ServerClock(consumer.created.timestamp(), asked), {}
        more = bool(consumer.num_pending or (consumer.delivered and consumer.delivered.consumer_seq))
        # The server's count of what waits can stay too high, so the last revision ends the look as well.
        # The second round brings the keys that were replaced during the first.
        reached = 0
        for _ in range(2):
            last = (await self._client.jetstream().stream_info(STREAM)).state.last_seq if more else 0
            heed_cancel()
            while more and reached < last:
                entry, more = await self._next()
                if entry:
                    entries[entry.key], reached = entry, entry.revision
        return entries, clock

    async def follow(self, take: Callable[[Entry], None]) -> None:
        while True:
            if entry := (await self._next())[0]:
                take(entry)

    async def _next(self) -> tuple[Entry | None, bool]:
        """An entry, unless the server only speaks of the watch itself, and whether more wait."""
        message = await self._message()
        if not message.subject.startswith(PREFIX):
            headers = message.headers or {}
            # Flow control: the server sends more once it is answered.
            if reply := message.reply or headers.get(api.Header.CONSUMER_STALLED):
                await self._client.publish(reply)
                heed_cancel()
                return None, True
            self._expect(int(headers.get(api.Header.LAST_CONSUMER, self._count)))
            return None, False
        facts = message.metadata
        self._count += 1
        self._expect(facts.sequence.consumer)
        key = message.subject.removeprefix(PREFIX)
        return Entry(key, message.data, facts.sequence.stream, facts.timestamp.timestamp()), facts.num_pending > 0

    async def _message(self) -> Msg:
        if not self._messages.empty():
            if self._count % 100 == 0:
                await asyncio.sleep(0)
            return self._messages.get_nowait()
        # In several waits, so that one stall of this process does not count as silence.
        for _ in range(MISSED_BEATS):
            try:
                async with asyncio.timeout(self._every):
                    return await self._messages.get()
            except TimeoutError:
                continue
        raise ConnectionError("the NATS server has fallen silent")

    def _expect(self, count: int) -> None:
        if count != self._count:
            raise ConnectionError("some changes from NATS were lost")


def heed_cancel() -> None:
    """nats-py swallows a cancellation that comes while it flushes, or just as an answer does."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError


async def forget(client: Client, member: str) -> bool:
    """Removes a member that is gone for good from every board. Returns whether the fleet knew it.

    It needs the right to write that member's keys. A member that still runs comes back.
    """
    bucket = await Bucket.open(client)
    entries, _ = await Watch(client, 5).look()
    theirs = [key for key, entry in entries.items() if key.startswith(f"{member}.") and entry.value]
    # The heartbeat first: without it, the others drop the member at once.
    theirs.sort(key=lambda key: key != subjects.beat_key(member))
    for start in range(0, len(theirs), 256):
        await asyncio.gather(*(bucket.put(key, b"") for key in theirs[start : start + 256]))
    # Where that is allowed, the marks of deletion go too. The heartbeat's stays, for members that are away.
    with contextlib.suppress(nats.errors.Error):
        await client.jetstream(timeout=1).purge_stream(STREAM, subject=f"{PREFIX}{member}.session.>")
    return bool(theirs)
