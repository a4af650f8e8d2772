"""How a platform writes each thing. A channel overrides what differs from CommonMark."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from tailtower.chat.markup.rows import Row, Run, Style

# It shows as nothing, and keeps two characters from being read as one piece of syntax.
APART = "\u200b"
# Chinese leaves no spaces around a foreign word.
_WORD = re.compile(r"(?:@\w+|[^\s\u2e80-\u9fff\uff00-\uff0f\uff1a-\uff20])+")
_BEFORE_A_WORD = "([{\"'“‘"
_AFTER_A_WORD = ")]}\"'”’,.;:!?"
# What apps make tappable unasked: an address, a bare domain, a mention, and a /command, which a tap sends.
_LIVE = re.compile(r":(?=//)|@(?=\w)|<(?=[@#!])|(?<![^\W_])/(?=\w)|(?<!\.)\.(?=[^\W\d_]{2}|\d+\.\d+\.\d)")
_SYNTAX = re.compile(r"[\\`*_~\[\]<>&|#]")
_STARTS_A_BLOCK = re.compile(r"^(\d*)((?<=\d)[.)]|(?<!\d)[-+=])")
_LETTERS = re.compile(r"[^\W_](?:.*[^\W_])?")


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


class Dialect:
    """Each method is given literal text, and must see to it that it stays so."""

    limit = 3000
    line_break = "  \n"
    block_break = "\n\n"

    def size(self, text: str) -> int:
        """In the unit of `limit`, and never less than the number of characters."""
        return utf16_length(text)

    def fits(self, text: str) -> bool:
        return self.size(text) <= self.limit

    def escape(self, text: str) -> str:
        return _SYNTAX.sub(r"\\\g<0>", text)

    def verbatim(self, text: str) -> str:
        """Within code, where no escape works. Not every app knows longer fences, so no backtick touches another."""
        return re.sub(r"`(?=`)", f"`{APART}", text)

    def strong(self, text: str) -> str:
        return self._between("**", text)

    def emphasis(self, text: str) -> str:
        return self._between("*", text)

    def mono(self, text: str) -> str:
        before, code, after = text.partition(text.strip())  # Apps differ on spaces next to the marks.
        return before + (f"`` {self.verbatim(code)} ``" if "`" in code else f"`{self.verbatim(code)}`") + after

    def line(self, pieces: Sequence[str]) -> str:
        """Of pieces that the methods above wrote."""
        touching = (
            APART * (before[-1:] in ("*", "`") and piece[:1] in ("*", "`")) + piece
            for before, piece in zip(["", *pieces], pieces, strict=False)
        )
        return _STARTS_A_BLOCK.sub(r"\1\\\2", "".join(touching))

    def code(self, text: str, language: str) -> str:
        return f"```{language}\n{self.verbatim(text)}\n```"

    def quote(self, written: str) -> str:
        """Of lines and code that the methods above wrote."""
        return "\n".join(f"> {line}" for line in written.split("\n"))

    def _between(self, mark: str, text: str) -> str:
        """Next to punctuation or a space, a mark would show as itself."""
        if not (found := _LETTERS.search(text)):
            return self.escape(text)
        return mark.join(map(self.escape, (text[: found.start()], found[0], text[found.end() :])))

    def write(self, rows: Sequence[Row]) -> str:
        sections = []
        for quoted, section in groupby(rows, lambda row: row.quoted):
            blocks = [
                self.code(_with_edges([row.text for row in block]), fence.language)
                if fence
                else self.line_break.join(map(self._prose, block))
                for fence, block in groupby(section, lambda row: row.fence)
            ]
            written = self.block_break.join(blocks)
            sections.append(self.quote(written) if quoted else written)
        return self.block_break.join(sections)

    def _prose(self, row: Row) -> str:
        writers = {"plain": self.escape, "strong": self.strong, "emphasis": self.emphasis, "mono": self.mono}
        return self.line([writers[style](text) for text, style in _inert_runs(row)])


class Plain(Dialect):
    """No markup, for when a platform refuses it. A mark in the margin shows what is quoted, and what is code."""

    line_break = block_break = "\n"

    def escape(self, text: str) -> str:
        return text

    strong = emphasis = mono = escape

    def verbatim(self, text: str) -> str:
        return _LIVE.sub(rf"\g<0>{APART}", text)

    def line(self, pieces: Sequence[str]) -> str:
        return self.verbatim("".join(pieces))

    def code(self, text: str, language: str) -> str:
        return "\n".join(f"│ {line}" for line in self.verbatim(text).split("\n"))


def _with_edges(lines: list[str]) -> str:
    """Apps trim a block's blank ends, and a blank line can change what a script does."""
    text = "\n".join(lines)
    return APART * (not lines[0].strip()) + text + APART * (not lines[-1].strip())


def _inert_runs(row: Row) -> Iterator[Run]:
    """What an app would make tappable is set as code, where none does. It can still be copied."""
    text = row.text
    styles: list[Style] = [run.style for run in row.runs for _ in run.text]
    for word in _WORD.finditer(text) if _LIVE.search(text) else ():
        if _LIVE.search(word[0]):
            start = word.end() - len(word[0].lstrip(_BEFORE_A_WORD))
            end = word.start() + len(word[0].rstrip(_AFTER_A_WORD))
            styles[start:end] = ["mono"] * (end - start)
    indent = len(text) - len(text.lstrip(" \t"))
    text, at = "\u00a0" * indent + text[indent:], 0  # Spaces there would be dropped, or begin a code block.
    for style, same in groupby(styles):
        piece = text[at : (at := at + len(list(same)))]
        yield Run(piece, style if piece.strip() else "plain")
