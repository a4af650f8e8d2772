"""Text for any platform. Behind cc-connect some render Markdown, and some show every character."""

import re
from collections.abc import Sequence

from tailtower.chat.markup.dialect import APART, Dialect

# Mentions, tags, links, QQ's codes and cc-connect's word for silence. Some platforms obey them even in code.
_OBEYED = re.compile(r"@(?=\w)|<(?=[\w@#!/])|\](?=[(:\[])|\[(?=CQ:)|&(?=#?\w+;)|dtmd(?=:)|NO_(?=REPLY)", re.IGNORECASE)
_HIDING = re.compile(r"~(?=~)|\|(?=\|)")
_SIMPLE = re.compile(r"(?:[^\W_]|[ -])*")


class Anywhere(Dialect):
    """A backslash would show on some, so syntax is broken by a character of no width instead."""

    # WeCom takes 2,048 bytes, and Discord 1,900 characters.
    limit = 1800
    line_break = "\n"

    def size(self, text: str) -> int:
        return len(text.encode())

    def escape(self, text: str) -> str:
        return _HIDING.sub(rf"\g<0>{APART}", text)

    strong = emphasis = escape

    def verbatim(self, text: str) -> str:
        return _OBEYED.sub(rf"\g<0>{APART}", super().verbatim(text))

    def mono(self, text: str) -> str:
        return text if _SIMPLE.fullmatch(text) else super().mono(text)

    def line(self, pieces: Sequence[str]) -> str:
        return self.verbatim("".join(pieces))
