"""Keeps this machine's keys in the bucket equal to its sessions."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from tailtower.fleet import subjects
from tailtower.model.protocols import Sessions
from tailtower.model.session import Session, SessionQuery
from tailtower.model.updates import Hello, IndexingChanged, Reset, SessionChanged, SessionGone
from tailtower.privacy.door import Door

if TYPE_CHECKING:
    from nats.js.kv import KeyValue


class Publisher:
    """It serves one connection. `stored` is what the bucket held of this machine when that began."""

    def __init__(
        self, name: str, local: Sessions, door: Callable[[], Door], bucket: "KeyValue", stored: dict[str, int]
    ) -> None:
        self.in_step = asyncio.Event()
        self._name, self._local, self._door, self._bucket, self._stored = name, local, door, bucket, stored
        self._due: dict[str, Session | None] = {}
        self._news = asyncio.Event()

    async def listen(self) -> None:
        while True:
            async with contextlib.aclosing(await self._local.subscribe([])) as updates:
                async for _, update in updates:
                    match update:
                        case Hello() | Reset(session=None) | IndexingChanged(indexing=None):
                            await self._look_at_all()
                        case SessionChanged(session=session) if not session.host:
                            self._due[subjects.session_key(self._name, session.id)] = session
                        case SessionGone():
                            self._due[subjects.session_key(self._name, update.session)] = None
                    self._news.set()
            await asyncio.sleep(1)

    async def write(self) -> None:
        """Only a session's latest state waits, so a slow link costs no memory."""
        while True:
            await self._news.wait()
            self._news.clear()
            while self._due:
                key = next(iter(self._due))
                await self._write(key, self._due.pop(key))
            self.in_step.set()

    async def _look_at_all(self) -> None:
        sessions = (await self._local.query(SessionQuery(empty=True, subagents=True))).sessions
        present = {subjects.session_key(self._name, session.id): session for session in sessions}
        self._due |= present | dict.fromkeys(self._stored.keys() - present.keys())

    async def _write(self, key: str, session: Session | None) -> None:
        if session is None:
            if self._stored.pop(key, None) is not None:
                await self._bucket.delete(key)
        elif hash(value := msgspec.json.encode(self._door().show(session))) != self._stored.get(key):
            await self._bucket.put(key, value)
            self._stored[key] = hash(value)
