"""One connection to the fleet. It starts from nothing: it reads the bucket, claims its name, then mends its keys."""

import asyncio
import contextlib
import time
from collections.abc import Callable

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from tailtower.config.members import member_name
from tailtower.config.schema import Fleet
from tailtower.fleet import subjects
from tailtower.fleet.answering import Answering
from tailtower.fleet.bucket import Bucket, Entry, Watch, forget, heed_cancel
from tailtower.fleet.calls import Calls
from tailtower.fleet.heart import Heart, age_of, beat_in
from tailtower.fleet.local import Offer
from tailtower.fleet.mirror import MISSED_BEATS, Mirror
from tailtower.fleet.publisher import Publisher
from tailtower.model.errors import BadRequestError
from tailtower.model.fleet import MachineNames

PING_SECONDS = 1


class Visit:
    def __init__(
        self, client: Client, settings: Fleet, run: str, mirror: Mirror, calls: Calls, offer: Offer | None
    ) -> None:
        self._client, self._run, self._mirror, self._calls, self._offer = client, run, mirror, calls, offer
        self._name, self._every = mirror.name, settings.heartbeat_seconds
        self._beat_key = subjects.beat_key(mirror.name)
        self._own: dict[str, Entry] = {}
        """This name's keys, until it publishes."""
        self._publisher: Publisher | None = None
        self._leases = offer.leases if offer else None

    async def run(self, tasks: asyncio.TaskGroup, in_step: Callable[[], None]) -> None:
        self._bucket, watch = await Bucket.open(self._client), Watch(self._client, self._every)
        await self._listen(subjects.answer("*", self._name, self._run, "*"), self._calls.hear)
        self._calls.send = self._send
        entries, self._clock = await watch.look()
        steered_by, names = (self._offer.steered_by, self._offer.names) if self._offer else (tuple, MachineNames)
        self._heart = Heart(self._run, self._every, steered_by, self._clock, names)
        await self._take_all(entries)
        entries.clear()
        in_step()
        tasks.create_task(watch.follow(self._take))
        tasks.create_task(self._check())
        if self._offer:
            await self._wait_for_name()
            tasks.create_task(self._offer.leases.use(self._bucket))
            await self._serve(self._offer, tasks)
        while True:
            await self._rest()

    async def leave(self, for_good: bool) -> None:
        if self._publisher and for_good:
            await forget(self._client, self._name)
        elif self._publisher:
            await self._bucket.put(self._beat_key, self._heart.beat(leaving=True))

    async def _rest(self) -> None:
        """What does not beat must still keep the common clock."""
        await asyncio.sleep(self._every)
        await self._bucket.put(subjects.clock_key(self._name), self._heart.beat())

    async def _wait_for_name(self) -> None:
        """A heartbeat of another run is that of a twin if it answers, and else of one that has died."""
        while (entry := self._own.get(self._beat_key)) and (beat := beat_in(entry)):
            if beat.run == self._run or beat.leaving or age_of(beat, entry, self._clock) > MISSED_BEATS * beat.every:
                break
            if await self._calls.is_there(self._name, PING_SECONDS):
                self._mirror.set_notice(
                    f"another server is in the fleet as {self._name!r}, so this one publishes nothing: "
                    "stop one of them, or give each its own fleet.name"
                )
                await self._rest()
            elif self._own[self._beat_key] is entry:
                break
        self._mirror.set_notice(None)

    async def _serve(self, offer: Offer, tasks: asyncio.TaskGroup) -> None:
        """Each beat is written only over the one before, so a twin or a wiped bucket shows at the next."""
        bucket, last, due = self._bucket, self._own.get(self._beat_key), asyncio.Event()
        revision, previous = last.revision if last else 0, beat_in(last)
        answering = Answering(self._name, self._send, offer.answers, offer.door, bucket.largest)
        try:
            await self._listen(subjects.ask("*", self._name), answering.hear)
            if not previous or previous.run != self._run:
                revision = await bucket.swap(self._beat_key, self._heart.beat(in_step=False), revision)
            publisher = self._publisher = Publisher(self._name, offer.local, offer.door, bucket, due.set)
            own = {key: entry.value for key, entry in self._own.items() if key.startswith(f"{self._name}.session.")}
            tasks.create_task(publisher.run(own, trusted=previous is not None))
            self._own = {}
            del own
            while True:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(self._every):
                        await due.wait()
                due.clear()
                self._mirror.set_notice(publisher.problem)
                revision = await bucket.swap(self._beat_key, self._heart.beat(publisher.in_step), revision)
        finally:
            answering.close()

    async def _take_all(self, entries: dict[str, Entry]) -> None:
        self._mirror.keep_only(entries)
        if self._leases:
            self._leases.start_over()
        for name in self._mirror.peers:
            # Until it beats again, as after the server has lost its store.
            self._mirror.doubt(name)
        for number, key in enumerate(sorted(entries, key=lambda key: not key.endswith(".beat"))):
            self._take(entries[key])
            if number % 200 == 0:
                await asyncio.sleep(0)
        self._mirror.set_problem(None)

    def _take(self, entry: Entry) -> None:
        name, _, rest = entry.key.partition(".")
        if self._leases:
            self._leases.take(entry)
        if name == self._name:
            self._take_own(entry, rest)
        elif rest.startswith("session."):
            self._mirror.take_session(entry.key, entry.value)
        elif rest == "beat" and not entry.value:
            self._mirror.forget(name)
        elif rest == "beat" and member_name(name) == name and (beat := beat_in(entry)):
            self._mirror.take_beat(name, beat, age_of(beat, entry, self._clock))

    def _take_own(self, entry: Entry, rest: str) -> None:
        if rest in ("beat", "clock"):
            self._heart.echo(entry)
        if self._offer and not self._publisher:
            self._own[entry.key] = entry
        elif self._publisher and rest.startswith("session."):
            self._publisher.unechoed -= 1
            if self._publisher.unechoed < 0:
                raise ConnectionError("this machine's keys were changed from elsewhere")

    async def _check(self) -> None:
        while True:
            ahead = time.time() - time.monotonic()
            await asyncio.sleep(min(1, self._every))
            # The monotonic clock stands still while a machine sleeps, so old heartbeats would look fresh.
            if abs(time.time() - time.monotonic() - ahead) > 2:
                raise ConnectionError("this machine has slept, or its clock was set")
            self._mirror.check()
            if self._publisher:
                self._publisher.check_door()

    async def _send(self, subject: str, payload: bytes) -> None:
        task = asyncio.current_task()
        was_cancelled = task and task.cancelling()
        try:
            await self._client.publish(subject, payload)
        except nats.errors.MaxPayloadError:
            raise BadRequestError("the request is larger than the NATS server allows") from None
        except nats.errors.Error as error:
            raise ConnectionError(error) from error
        if not was_cancelled:
            heed_cancel()

    async def _listen(self, subject: str, hear: Callable[[str, bytes], None]) -> None:
        async def on_message(message: Msg) -> None:
            hear(message.subject, message.data)

        await self._client.subscribe(subject, cb=on_message)
        heed_cancel()
