"""One-way push through apprise, for services that hold no conversation."""

import asyncio
import hashlib
import logging
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from tailtower.chat.channel import ChannelError
from tailtower.model.chat import Block, Code, Line, Message
from tailtower.model.errors import TailtowerError
from tailtower.privacy.door import Door

if TYPE_CHECKING:
    pass

# Some services read mentions, tags and links out of plain text.
_ACTIVE = re.compile(r"(?<=[@<])(?=\S)|(?<=\])(?=\()")


class Push:
    """The URL is a secret, so only its `number` in the list is ever named. Making one imports apprise."""

    platform = "push"
    one_way = True

    def __init__(self, url: str, number: int, door: Callable[[], Door]) -> None:
        self.name = f"push-{hashlib.sha256(url.encode()).hexdigest()[:16]}"
        self._called, self._door = f"notify.push number {number}", door
        try:
            from apprise import Apprise, AppriseAsset, OverflowMode
        except ImportError:
            raise ChannelError("notify.push needs apprise: install tailtower[push]") from None
        logging.getLogger("apprise").disabled = True  # It quotes URLs.
        self._service: Apprise = Apprise(asset=AppriseAsset(app_id="tailtower", app_desc="tailtower"))
        if not self._service.add(url.strip()):
            raise ChannelError(f"{self._called} is no URL that apprise knows")
        for service in self._service:
            if service.overflow_mode == OverflowMode.UPSTREAM:  # A service would refuse a long text at each try.
                service.overflow_mode = OverflowMode.SPLIT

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
            raise PushError(f"{self._called} did not take it")
        return True


class PushError(TailtowerError):
    """apprise does not say whether the fault will pass."""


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
