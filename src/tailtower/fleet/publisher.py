"""Keeps this machine's keys in the bucket equal to its sessions."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from tailtower.fleet import subjects
from tailtower.fleet.local import Local
from tailtower.fleet.mirror import LOAD_AGAIN
from tailtower.fleet.peer import listing_of
from tailtower.model.session import Session
from tailtower.model.updates import Hello, IndexingChanged, SessionChanged, SessionGone
from tailtower.privacy.door import Door, DoorShutError

if TYPE_CHECKING:
    from tailtower.fleet.bucket import Bucket

MOST_IN_FLIGHT = 64
# A long history takes seconds to compare. After this time only what is or was unfinished holds back the heartbeat.
HISTORY_SECONDS = 1
LONG_LISTS = ("files_edited", "subagents", "collisions", "jobs", "queued")
logger = logging.getLogger(__name__)


class Publisher:
    """It serves one connection. `tell` is called when `in_step` or `problem` changes.

    A deleted session's key goes to the next new one, so no member needs the right to purge the bucket.
    """

    def __init__(
        self, name: str, local: Local, door: Callable[[], Door], bucket: "Bucket", tell: Callable[[], None]
    ) -> None:
        self.in_step = False
        self.problem: str | None = None
        self.unechoed = 0
        """Writes that the watch has yet to bring back."""
        self._name, self._local, self._door, self._bucket, self._tell = name, local, door, bucket, tell
        self._stored: dict[str, tuple[str, int]] = {}
        self._free: list[str] = []
        self._found_unfinished: set[str] = set()
        self._unused = (subjects.session_key(name, slot) for slot in itertools.count())
        # Only the latest state waits, so a slow link costs no memory. Changes go first, then the last to compare.
        self._changed: dict[str, Session | None] = {}
        self._to_compare: dict[str, None] = {}
        self._news, self._room = asyncio.Event(), asyncio.Semaphore(MOST_IN_FLIGHT)
        self._last_door: Door | None = None

    async def run(self, found: Mapping[str, bytes], trusted: bool) -> None:
        """`found` are this machine's keys. Unless they are `trusted` to have reached everyone, all are rewritten."""
        self._unused = (key for key in self._unused if key not in found)
        async with asyncio.TaskGroup() as tasks:
            for key, value in found.items():
                if (listing := listing_of(key, value)) and listing.id not in self._stored:
                    self._stored[listing.id] = key, hash(value) if trusted else 0
                    if listing.state != "finished":
                        self._found_unfinished.add(listing.id)
                else:
                    self._free.append(key)
                    if value:
                        await self._put(tasks, key, b"")
                if len(self._stored) % 200 == 0:
                    await asyncio.sleep(0)
            found = dict.fromkeys(found, b"")
            tasks.create_task(self._listen())
            while True:
                await self._news.wait()
                self._news.clear()
                await self._write_what_is_due(tasks)

    def check_door(self) -> None:
        """Under other rules, what is published must be masked anew."""
        if self._last_door is not None and (self.problem or self._door() is not self._last_door):
            self._compare_all()

    async def _listen(self) -> None:
        while True:
            async with contextlib.aclosing(self._local.hub.subscribe((), None)) as updates:
                async for _, update in updates:
                    match update:
                        case Hello() | IndexingChanged(indexing=None) if update is not LOAD_AGAIN:
                            self._compare_all()
                        case IndexingChanged() if update.indexing:
                            self._to_compare |= {one: None for one in self._local.ids() if one not in self._stored}
                        case SessionChanged(session=session) if not session.host:
                            self._changed[session.id] = session
                        case SessionGone(session=gone) if gone in self._stored or gone in self._changed:
                            self._changed[gone] = None
                        case _:
                            continue
                    self._news.set()
            await asyncio.sleep(1)

    def _compare_all(self) -> None:
        self._last_door, self._to_compare = self._door(), dict.fromkeys(self._local.ids())
        self._changed |= dict.fromkeys(self._stored.keys() - self._to_compare.keys())
        for session_id in self._found_unfinished & self._to_compare.keys():
            self._to_compare[session_id] = self._to_compare.pop(session_id)
        self._news.set()

    async def _write_what_is_due(self, tasks: asyncio.TaskGroup) -> None:
        began = time.monotonic()
        try:
            self._door().show(None)
            while self._changed or self._to_compare:
                if self._changed:
                    session_id = next(iter(self._changed))
                    await self._write(tasks, session_id, self._changed.pop(session_id))
                elif session := self._local.portrait(self._to_compare.popitem()[0]):
                    await self._write(tasks, session.id, session)
                    is_history = session.state == "finished" and session.id not in self._found_unfinished
                    if is_history and time.monotonic() - began > HISTORY_SECONDS:
                        self._stand(None)
                await asyncio.sleep(0)
        except DoorShutError as shut:
            self._stand(f"nothing is published: {shut}")
        else:
            self._stand(None)

    def _stand(self, problem: str | None) -> None:
        if (self.in_step, self.problem) != (not problem, problem):
            self.in_step, self.problem = not problem, problem
            self._tell()

    async def _write(self, tasks: asyncio.TaskGroup, session_id: str, session: Session | None) -> None:
        value = _summary(self._door().show(session), self._bucket.largest) if session else b""
        key, stored = self._stored.get(session_id, (None, None))
        if value and hash(value) != stored:
            key = key or (self._free.pop() if self._free else next(self._unused))
            self._stored[session_id] = key, hash(value)
            await self._put(tasks, key, value)
        elif key and not value:
            self._free.append(self._stored.pop(session_id)[0])
            await self._put(tasks, key, b"")

    async def _put(self, tasks: asyncio.TaskGroup, key: str, value: bytes) -> None:
        """It does not wait for the receipt: one connection keeps its order, and a failure ends the connection."""
        await self._room.acquire()
        self.unechoed += 1
        tasks.create_task(self._bucket.put(key, value)).add_done_callback(lambda _: self._room.release())


def _summary(session: Session, largest: int) -> bytes:
    """Empty if it cannot be made to fit. Each reader counts a running turn's seconds for itself."""
    if session.status.ticking:
        session = replace(session, status=replace(session.status, seconds=None, line=""))
    while len(value := msgspec.json.encode(session)) > largest:
        name = max(LONG_LISTS, key=lambda name: len(msgspec.json.encode(getattr(session, name))))
        if not (items := getattr(session, name)):
            logger.warning("fleet: the summary of %s is larger than the NATS server allows", session.id)
            return b""
        session = replace(session, **{name: items[: len(items) // 2]})
    return value
