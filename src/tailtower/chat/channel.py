"""What tailtower asks of a chat platform."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from time import time as now
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct, field

from tailtower.config.schema import Chat
from tailtower.model.chat import Button, Message
from tailtower.model.errors import OwnWords, TailtowerError

if TYPE_CHECKING:
    from aiohttp import ClientSession


class Room(Struct, frozen=True):
    """A group by its id, or a `direct` chat by its person's sender id, so that one can be opened unasked."""

    platform: str
    id: str
    direct: bool


class Incoming(Struct, frozen=True, kw_only=True):
    """A person's message, without the mention of the bot, or a button's `says`. Bots' messages are left out.

    `key` is the same for each delivery of it. `sender` is None unless the platform vouches for one. `time` is when it
    was sent, by the platform's clock where it tells. `replied_to` is the id of the bot's message that it answers.
    `address` is whatever else the channel needs to reply. `no_sender_hint` says how a sender can be had.
    One that is `addressed` to the bot needs no prefix, though its room may be a group.
    """

    room: Room
    key: str
    sender: str | None
    text: str
    time: float
    replied_to: str | None = None
    address: object = None
    addressed: bool = False
    no_sender_hint: str | None = None
    arrived: float = field(default_factory=now)

    def __post_init__(self) -> None:
        """Its parts come from a frame, where any can have any type. A time of NaN would never count as old."""
        texts = (self.key, self.text, self.room.id, *(one for one in (self.sender, self.replied_to) if one is not None))
        if not (all(isinstance(text, str) for text in texts) and math.isfinite(self.time)):
            raise ValueError("this is no message")


class Part(NamedTuple):
    """One of the platform's messages. `key` is the same for each try, for platforms that drop repeats."""

    text: str
    buttons: Sequence[Button]
    key: str


class Ear(NamedTuple):
    """`hear` returns at once, so that the platform's acknowledgement can follow, and tells if a reply may."""

    connected: Callable[[], None]
    hear: Callable[[Incoming], bool]


class ChannelError(TailtowerError):
    """The platform said no, and would again. The message holds no key, and no address with one in it."""


class TryAgainError(ChannelError):
    """A rate limit, or a fault that may pass. `seconds` is the wait that the platform asked for."""

    def __init__(self, message: str, seconds: float | None = None) -> None:
        super().__init__(message)
        self.seconds = seconds


class QuotaError(ChannelError):
    """Waiting does not help before the month ends."""

    def __init__(self, platform: str, code: object) -> None:
        super().__init__(OwnWords(f"the organisation has used up this month's {platform} API calls ({code})"))


class Channel(ABC):
    """aiohttp's errors, OSError and TimeoutError count as `TryAgainError`. Missing settings raise `ChannelError`."""

    silence_seconds: float = 50
    """A connection that has shown no life for this long is dead."""

    def __init__(self, settings: Chat, http: "ClientSession") -> None:
        self.settings, self.http = settings, http

    @abstractmethod
    async def listen(self, ear: Ear) -> None:
        """Holds one connection, and notices if it goes silent. When it returns or raises, it is called again."""

    @abstractmethod
    def split(self, message: Message) -> list[str]:
        """In the platform's markup, each text within its limit."""

    @abstractmethod
    async def send(self, room: Room, part: Part, cause: Incoming | None) -> str | None:
        """Returns the id by which a reply would name it. It renews an expired token or reply address itself."""

    async def send_image(self, room: Room, image: bytes, media_type: str, cause: Incoming | None) -> None:
        raise ChannelError("this platform takes no images from here")

    @abstractmethod
    async def check(self) -> str:
        """Tries the credentials without taking anyone's messages. Returns the bot's name."""
