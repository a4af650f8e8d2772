"""Text from a log, as Markdown that no viewer will run or fetch anything for."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from tailtower.model.plain import plain, plain_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

LONGEST_PARSED = 50_000
_SAFE_LINK = re.compile(r"https?://|mailto:|[^:]*$", re.IGNORECASE)
_TICKS = re.compile(r"`+")


def block(text: str, language: str = "") -> str:
    text = plain(text).rstrip("\n")
    fence = _ticks(text, least=3)
    return f"{fence}{language}\n{text}\n{fence}"


def span(text: str) -> str:
    text = plain_line(text)
    ticks, pad = _ticks(text, least=1), " " * ("`" in text)
    return f"{ticks}{pad}{text}{pad}{ticks}" if text else ""


def prose(markdown: str) -> str:
    """As written if that is harmless, and else all of it as a block of code."""
    text = plain(markdown).rstrip()
    harmless = len(text) <= LONGEST_PARSED and all(_is_harmless(parser, text) for parser in _parsers())
    return text if harmless else block(text, "markdown")


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in _TICKS.findall(text))])


@cache
def _parsers() -> list["MarkdownIt"]:
    from markdown_it import MarkdownIt

    # Viewers differ: a table's `|` can split a code span, and so set free what it held.
    parsers = [MarkdownIt("commonmark"), MarkdownIt("commonmark").enable("table")]
    for parser in parsers:
        parser.validateLink = lambda url: True  # type: ignore[method-assign]  # A bad link must parse, to be seen.
    return parsers


def _is_harmless(parser: "MarkdownIt", text: str) -> bool:
    # A link's definition would reach other replies, and an open fence would turn the next one inside out.
    definitions: dict[str, object] = {}
    tokens = parser.parse(f"{text}\n\n# end", definitions)
    if definitions.get("references") or tokens[-1].type != "heading_close":
        return False
    deepest = parser.options["maxNesting"] - 2  # Past it, the parser stops looking.
    return not any(
        token.type in ("html_block", "html_inline", "image")
        or token.level >= deepest
        or (token.type == "link_open" and not _SAFE_LINK.match(str(token.attrs["href"])))
        for token in _flat(tokens)
    )


def _flat(tokens: Sequence["Token"]) -> Iterator["Token"]:
    for token in tokens:
        yield token
        yield from _flat(token.children or ())
