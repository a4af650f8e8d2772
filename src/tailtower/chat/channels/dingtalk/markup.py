"""DingTalk's Markdown, in which a `dtmd` link is a button: a tap makes the person send its text."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from tailtower.chat.channels.manners import at_most
from tailtower.chat.channels.wire import nested_size
from tailtower.chat.markup.dialect import APART, Dialect
from tailtower.chat.markup.rows import Row
from tailtower.chat.markup.split import as_plain
from tailtower.model.chat import Button
from tailtower.model.plain import plain_line

# A group message stops at 15,000 bytes, with its title and buttons.
MOST_BYTES = 10_000
MOST_BUTTONS = 16
TITLE_LENGTH = 60
# The app's own schemes, and the start of a tag or of a link's address, both of which would hide their text.
_LIVE = re.compile(r"(?:dtmd|dingtalk)(?=:)|<(?=[a-z/!?])|\](?=\()", re.I)
_FULL_WIDTH = {ord(sign): ord(sign) + 0xFEE0 for sign in "\\`*_~[]()<>&@"}


class Markdown(Dialect):
    def fits(self, text: str) -> bool:
        return super().fits(text) and nested_size(text) <= MOST_BYTES

    def write(self, rows: Sequence[Row]) -> str:
        return _inert(super().write(rows))


def with_buttons(text: str, buttons: Sequence[Button]) -> str:
    """A label can be an agent's words, so it keeps no sign that could end its link."""
    links = (
        f"[{_inert(plain_line(button.label).translate(_FULL_WIDTH))}]"
        f"(dtmd://dingtalkclient/sendMessage?content={quote(button.says, safe='')})"
        for button in at_most(buttons, MOST_BUTTONS)
    )
    return "\n\n".join([text, *links])


def title(text: str) -> str:
    """What the phone's notification shows: the first line that is not a quote."""
    lines = (line for line in as_plain(text).split("\n") if line.strip() and not line.startswith(">"))
    return _inert(next(lines, "tailtower")[:TITLE_LENGTH])


def _inert(text: str) -> str:
    """Also within code, which DingTalk's manual does not list, and where its apps have been seen to obey HTML."""
    return _LIVE.sub(rf"\g<0>{APART}", text)
