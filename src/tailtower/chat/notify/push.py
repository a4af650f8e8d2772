"""One-way push through apprise, for services that hold no conversation."""

import asyncio
import hashlib
import logging
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from tailtower.chat.channel import ChannelError
from tailtower.model.chat import Block, Code, Line, Message
from tailtower.model.itself import how_to_add
from tailtower.privacy.door import Door

if TYPE_CHECKING:
    from apprise import Apprise

# Some services read mentions, tags and links out of plain text.
_ACTIVE = re.compile(r"(?<=[@<])(?=\S)|(?<=\])(?=\()")


class Push:
    """The URL is a secret, so only its `number` in the list is ever named. Making one imports apprise.

    `tried` hears of each try, and of its problem if it had one.
    """

    platform = "push"
    one_way = True

    def __init__(self, url: str, number: int, door: Callable[[], Door], tried: Callable[[str | None], None]) -> None:
        self.name = f"push-{hashlib.sha256(url.encode()).hexdigest()[:16]}"
        self._number, self._door, self._tried = number, door, tried
        self._service = service_for(url, number)

    def is_known(self) -> bool:
        return True

    async def send(self, message: Message, wanted: Callable[[bool], bool]) -> bool:
        from apprise import NotifyFormat

        title, *body = map(_plain, self._door().show(message).blocks)
        if not wanted(False):
            return False
        if not await asyncio.to_thread(
            self._service.notify, "\n".join(body) or title, title * bool(body), body_format=NotifyFormat.TEXT
        ):
            self._tried(problem := f"notify.push number {self._number} did not take the last notification")
            raise ChannelError(problem)
        self._tried(None)
        return True


def service_for(url: str, number: int) -> "Apprise":
    """It sends nothing yet."""
    try:
        from apprise import Apprise, AppriseAsset, OverflowMode
    except ImportError:
        raise ChannelError(f"notify.push needs apprise: {how_to_add('push')}") from None
    logging.getLogger("apprise").disabled = True  # It quotes URLs.
    services = Apprise(asset=AppriseAsset(app_id="tailtower", app_desc="tailtower"))
    if not services.add(url.strip()):
        raise ChannelError(f"notify.push number {number} is no URL that apprise knows")
    for service in services:
        if service.overflow_mode == OverflowMode.UPSTREAM:  # A service would refuse a long text at each try.
            service.overflow_mode = OverflowMode.SPLIT
    return services


def link_name(number: int) -> str:
    return f"push {number}"


def _plain(block: Block) -> str:
    """Each line of an agent's text is marked, so that none can pass for tailtower's."""
    if isinstance(block, Line):
        text = " ".join("".join(span if isinstance(span, str) else span.text for span in block.spans).split())
    elif isinstance(block, Code):
        text = _marked(block.text)
    else:
        text = f"{block.label}:\n{_marked(block.markdown)}"
    return _ACTIVE.sub("\u200b", text)


def _marked(text: str) -> str:
    return "\n".join(f"│ {one}" for one in text.splitlines())
