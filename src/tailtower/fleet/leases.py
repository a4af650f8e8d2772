"""Which member holds a bot or a push address that several are set up for. The bucket's compare-and-set decides."""

import asyncio
import contextlib
import math
import os
import time
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from tailtower.fleet import subjects
from tailtower.model.deadline import Deadline
from tailtower.store.chat import ChatStore

if TYPE_CHECKING:
    from tailtower.fleet.bucket import Bucket, Entry

# A holder that cannot renew lets go after `HELD_BEATS`, before another may take over.
HELD_BEATS = 2
LAPSED_BEATS = 3
TIDY_BEATS = 10
STEPS_A_BEAT = 10


class Claim(Struct):
    """A holder that is `alone` knows of no rival: it goes on without NATS, and renews only once one shows.

    No `run` frees it.
    """

    member: str
    run: str | None
    alone: bool
    every: Annotated[float, Meta(gt=0, le=60)]


class _Seen(NamedTuple):
    revision: int | None
    claim: Claim | None
    at: float


class Leases:
    """It implements `Sharing`. `store` remembers rivals, for a start at which NATS cannot be asked."""

    def __init__(self, name: str, every: float, store: ChatStore) -> None:
        self._name, self._every, self._store, self._run = name, every, store, os.urandom(8).hex()
        self._bucket: Bucket | None = None
        self._tried = asyncio.Event()
        self._wishes: set[str] = set()
        self._claims: dict[str, _Seen] = {}
        self._wished: dict[str, float] = {}
        self._until: dict[str, Deadline] = {}

    def holds(self, lease: str) -> bool:
        return lease in self._until and not self._until[lease].passed

    async def share(
        self, lease: str, work: Callable[[bool], Coroutine[None, None, None]], waiting: Callable[[str], None]
    ) -> None:
        await self._tried.wait()
        self._until[lease] = Deadline(0)
        contending = asyncio.create_task(self._contend(lease))
        try:
            while True:
                while not self.holds(lease):
                    await asyncio.sleep(self._every / STEPS_A_BEAT)
                    if why := not self.holds(lease) and self._why_not(lease):
                        waiting(why)
                working = asyncio.create_task(work(self._has_rivals(lease)))
                try:
                    while self.holds(lease):  # noqa: ASYNC110 (no timer notices a suspend)
                        await asyncio.sleep(self._every / STEPS_A_BEAT)
                finally:
                    working.cancel()
                    await asyncio.wait([working])
        finally:
            contending.cancel()
            del self._until[lease]
            await self._free(lease)

    def take(self, entry: "Entry") -> None:
        """Each change of the bucket."""
        owner, _, rest = entry.key.partition(".")
        if owner == subjects.LEASES:
            claim = None
            with contextlib.suppress(ValueError, RecursionError):
                claim = msgspec.json.decode(entry.value or b"", type=Claim)
            self._see(rest, entry.revision, claim)
        elif rest.startswith("wish."):
            (self._wishes.add if entry.value else self._wishes.discard)(entry.key)

    def start_over(self) -> None:
        """The bucket is about to be read anew."""
        self._wishes, self._claims = set(), {}

    async def use(self, bucket: "Bucket") -> None:
        """For as long as a connection lasts. It clears away what this member no longer wants."""
        self._bucket = bucket
        self._tried.set()
        try:
            while True:
                await asyncio.sleep(TIDY_BEATS * self._every)
                for lease in {*self._claims, *(key.rpartition(".")[2] for key in self._wishes)} - self._until.keys():
                    await self._free(lease)
                    if (wish := subjects.wish_key(self._name, lease)) in self._wishes:
                        await bucket.put(wish, b"")
        finally:
            self._bucket = None

    def do_without(self) -> None:
        """A connection has failed."""
        self._tried.set()

    async def _contend(self, lease: str) -> None:
        while True:
            if not (self._bucket and await self._can_ask(self._bucket, lease)):
                self._hold_if_alone(lease)
            await asyncio.sleep(self._every / STEPS_A_BEAT)

    async def _can_ask(self, bucket: "Bucket", lease: str) -> bool:
        from nats.errors import Error
        from nats.js.errors import KeyWrongLastSequenceError

        from tailtower.fleet.bucket import heed_cancel

        try:
            await self._step(bucket, lease)
        except KeyWrongLastSequenceError:
            pass  # The watch brings the winner's claim.
        except (Error, OSError):
            return False
        finally:
            heed_cancel()
        return True

    async def _step(self, bucket: "Bucket", lease: str) -> None:
        wish = subjects.wish_key(self._name, lease)
        alone = not any(key.endswith(f".wish.{lease}") for key in self._wishes - {wish})
        if alone == self._has_rivals(lease):
            self._store.keep(f"rivals {lease}", None if alone else "yes")
        if wish not in self._wishes:
            await bucket.put(wish, b"1")
            self._wished[lease] = time.monotonic()
        revision, claim, at = self._claims.get(lease, _Seen(None, None, 0))
        age = time.monotonic() - at
        if claim is None or claim.run is None:
            due = True
        elif claim.run == self._run:
            due = claim.alone != alone or not self.holds(lease) or (not alone and age > self._every / 2)
        else:
            # A lone holder has no cause to renew before it can see this member's wish.
            silence = time.monotonic() - max(at, self._wished.get(lease, at))
            due = (claim.alone and claim.member == self._name) or silence > LAPSED_BEATS * claim.every
        if due:
            # Counted from before the write, and in force even if its answer is lost.
            until = Deadline(math.inf if alone else HELD_BEATS * self._every)
            if not alone and self.holds(lease) and self._until[lease].endless:
                self._until[lease] = until
            mine = Claim(self._name, self._run, alone, self._every)
            written = await bucket.keys.update(subjects.lease_key(lease), msgspec.json.encode(mine), revision)
            self._until[lease] = until
            self._see(lease, written, mine)

    def _see(self, lease: str, revision: int | None, claim: Claim | None) -> None:
        if lease in self._claims and (revision or 0) <= (self._claims[lease].revision or 0):
            return
        self._claims[lease] = _Seen(revision, claim, time.monotonic())
        if claim and claim.run and claim.run != self._run and lease in self._until:
            self._until[lease] = Deadline(0)

    def _hold_if_alone(self, lease: str) -> None:
        if not (self._has_rivals(lease) or self._holder(lease)):
            self._until[lease] = Deadline(math.inf)

    async def _free(self, lease: str) -> None:
        revision, claim, _ = self._claims.get(lease, _Seen(None, None, 0))
        if self._bucket and claim and claim.run and claim.member == self._name:
            from nats.errors import Error

            free = msgspec.json.encode(Claim(self._name, None, False, self._every))
            with contextlib.suppress(Error, OSError):
                await asyncio.wait_for(self._bucket.keys.update(subjects.lease_key(lease), free, revision), 1)

    def _holder(self, lease: str) -> str | None:
        """If it is another member."""
        claim = self._claims[lease].claim if lease in self._claims else None
        return claim.member if claim and claim.run and claim.member != self._name else None

    def _why_not(self, lease: str) -> str | None:
        if self._bucket is None and self._has_rivals(lease):
            return "another machine is set up for it too, and without NATS it is unknown which holds it"
        return (holder := self._holder(lease)) and f"{holder} holds it"

    def _has_rivals(self, lease: str) -> bool:
        return bool(self._store.get(f"rivals {lease}"))
