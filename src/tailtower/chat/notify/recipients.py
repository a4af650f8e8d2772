"""Where notifications go."""

import math
from collections.abc import Callable
from typing import Protocol

from tailtower.chat.office import Office
from tailtower.model.chat import Message


class Recipient(Protocol):
    """`name` is its own, and `platform` what the conversation calls it. With `one_way`, nobody replies."""

    name: str
    platform: str
    one_way: bool

    def is_known(self) -> bool: ...

    async def send(self, message: Message, wanted: Callable[[bool], bool]) -> bool:
        """Returns whether it left. `wanted` is asked before each try, and told whether a part has left already."""
        ...


class ChatRecipient:
    one_way = False

    def __init__(self, office: Office, platform: str) -> None:
        self._office = office
        self.name = self.platform = platform

    def is_known(self) -> bool:
        return self._office.admission.target(self.platform) is not None

    async def send(self, message: Message, wanted: Callable[[bool], bool]) -> bool:
        admission = self._office.admission
        if (target := admission.target(self.platform)) is None:
            return False

        def still(begun: bool) -> bool:
            return admission.target(self.platform) == target and wanted(begun)

        return bool(await self._office.outbox.send(target.room, message, patience=math.inf, wanted=still))
