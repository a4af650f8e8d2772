"""What several channels do alike."""

from collections.abc import Sequence

from tailtower.chat.channel import ChannelError
from tailtower.model.chat import Button
from tailtower.model.language import t


class RefusedError(ChannelError):
    """This request was wrong, and one of another form may do."""


def file_name(media_type: str) -> str:
    return media_type.replace("/", ".")


def at_most(buttons: Sequence[Button], most: int) -> list[Button]:
    """The last one stays, since it says no. The others' words can be typed."""
    return [*buttons[:-1][: most - 1], *buttons[-1:]]


def forwarded_hint() -> str:
    return t("A forwarded message is never a command: type it yourself.", "转发的消息不算指令，请自己输入。")
