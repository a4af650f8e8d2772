"""How several platforms present the same things."""

from collections.abc import Sequence

from tailtower.model.chat import Button
from tailtower.model.language import t

SHORT_LABEL = 16


def button_rows(buttons: Sequence[Button], most: int) -> list[Sequence[Button]]:
    """Long labels get a row each, or a phone would cut them."""
    across = most if all(len(button.label) <= SHORT_LABEL for button in buttons) else 1
    return [buttons[at : at + across] for at in range(0, len(buttons), across)]


def at_most(buttons: Sequence[Button], most: int) -> list[Button]:
    """The last one stays, since it says no. The others' words can be typed."""
    return [*buttons[:-1][: most - 1], *buttons[-1:]]


def forwarded_hint() -> str:
    return t("A forwarded message is never a command: type it yourself.", "转发的消息不算指令，请自己输入。")
