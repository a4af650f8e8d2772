"""Who may talk to tailtower, and where its notifications go."""

import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from tailtower.chat.channel import Incoming, Room
from tailtower.chat.codes import PAIRING_LENGTH, as_code
from tailtower.config.schema import Chat, Config
from tailtower.store.chat import ChatStore, Pairing

OWNER = "owner"
Standing = Literal["admitted", "no_sender", "stranger", "unlisted_group"]


class Target(NamedTuple):
    sender: str
    room: Room


class Admission:
    def __init__(self, config: Callable[[], Config], store: ChatStore) -> None:
        self._config, self._store = config, store

    def settings(self, platform: str) -> Chat:
        return next((one for name, one in self._config().chat.items() if name == platform), Chat(enabled=False))

    def standing(self, sender: str | None, room: Room) -> Standing:
        settings, pairings = self.settings(room.platform), self._pairings(room.platform)
        if not sender:
            return "no_sender"
        if not (settings.enabled and (sender in settings.allow or any(one.sender == sender for one in pairings))):
            return "stranger"
        if room.direct or room.id in settings.groups or any(one.room == room.id and not one.direct for one in pairings):
            return "admitted"
        return "unlisted_group"

    def pair(self, incoming: Incoming, text: str) -> bool:
        """Whether the text ends in the code that `tailtower pair` showed."""
        words, room = text.split(), incoming.room
        if not (incoming.sender and 0 < len(words) <= 2 and len(code := as_code(words[-1])) == PAIRING_LENGTH):
            return False
        return self._store.pair(code, Pairing(room.platform, incoming.sender, room.id, room.direct, time.time()))

    def target(self, platform: str) -> Target | None:
        """The chat that was paired last, or else the direct one of the first allowed sender."""
        settings = self.settings(platform)
        paired = (Target(one.sender, Room(platform, one.room, one.direct)) for one in self._pairings(platform))
        allowed = (Target(sender, Room(platform, sender, True)) for sender in settings.allow if sender)
        return (next(paired, None) or next(allowed, None)) if settings.enabled else None

    def targets(self) -> list[Target]:
        return [target for platform in self._config().chat if (target := self.target(platform))]

    def person(self, platform: str, sender: str) -> str:
        """Whose conversation it is. Each platform's target is taken to be the one who also sits at the page."""
        target = self.target(platform)
        return OWNER if target and target.sender == sender else f"{platform}:{sender}"

    def _pairings(self, platform: str) -> list[Pairing]:
        return [pairing for pairing in self._store.pairings() if pairing.platform == platform]
