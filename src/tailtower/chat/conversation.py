"""Each person's bounded history and current session. None of it ever reaches a worker."""

import time
from collections.abc import Callable

import msgspec

from tailtower.model.chat import ChatEntry, Message
from tailtower.privacy.door import Door
from tailtower.store.chat import ChatStore


class Conversations:
    def __init__(self, store: ChatStore, door: Callable[[], Door], changed: Callable[[], None]) -> None:
        self._store, self._door, self._changed = store, door, changed

    def add(self, person: str, platform: str, message: Message, *, from_person: bool = False) -> None:
        """It is stored masked and clipped, and without its buttons, which a restart would make void."""
        entry = ChatEntry(time.time(), platform, from_person, Message(message.blocks, session=message.session))
        self._store.add_entry(person, msgspec.json.encode(self._door().show(entry)))
        self._changed()

    def entries(self, person: str) -> list[ChatEntry]:
        return [msgspec.json.decode(entry, type=ChatEntry) for entry in self._store.entries(person)]

    def current(self, person: str) -> str | None:
        return self._store.get(f"current {person}")

    def choose(self, person: str, session: str | None) -> None:
        self._store.set(f"current {person}", session)
        self._changed()
