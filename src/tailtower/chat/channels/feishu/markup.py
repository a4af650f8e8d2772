"""A message as a Feishu card."""

import re
from collections.abc import Sequence

from tailtower.chat.channels.manners import at_most
from tailtower.chat.channels.wire import Json, nested_size
from tailtower.chat.markup.dialect import APART, Dialect
from tailtower.model.chat import Button

MOST_BUTTONS = 16
_SYNTAX = re.compile(r"[\\`*_~\[\]<>&|#]")
_TAG = re.compile(r"<(?=(?:at|person|a|link)\s)", re.I)


class Markdown(Dialect):
    """A card stops at 30 KB, with its buttons."""

    limit = 22_000

    def size(self, text: str) -> int:
        return nested_size(text)

    def escape(self, text: str) -> str:
        """Feishu's manual asks for entities."""
        return _SYNTAX.sub(lambda found: f"&#{ord(found[0])};", text)

    def verbatim(self, text: str) -> str:
        return without_tags(super().verbatim(text))


def without_tags(text: str) -> str:
    """`<at>` mentions people, in a text message too."""
    return _TAG.sub(f"<{APART}", text)


def card(text: str, buttons: Sequence[Button], direct: bool) -> Json:
    shown = at_most(buttons, MOST_BUTTONS)
    elements = [{"tag": "markdown", "content": text}, *(_button(one, direct) for one in shown)]
    return {"schema": "2.0", "config": {"enable_forward": not buttons}, "body": {"elements": elements}}


def _button(button: Button, direct: bool) -> Json:
    return {
        "tag": "button",
        "text": {"tag": "plain_text", "content": without_tags(button.label)},
        "width": "fill",
        "behaviors": [{"type": "callback", "value": {"says": button.says, "direct": direct}}],
    }
