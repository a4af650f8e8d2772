"""Reads somebody else's Markdown into rows that a phone can show."""

import re
from collections import Counter
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from tailtower.chat.markup.rows import Fence, Row, Run, Style, code_rows, without_outer_gaps

INDENT = "\u00a0" * 3
MOST_REPEATED = 4000
"""Characters of a table's column names. Past it, they are given once."""
_LANGUAGE = re.compile(r"[a-z][a-z0-9+-]{0,19}")


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url


# A reference's definition would not show, and an entity can spell a control character.
_PARSER = _Parser("commonmark", {"html": False}).enable("table").disable(["reference", "entity", "autolink"])


def markdown_rows(text: str) -> list[Row]:
    """Markdown can hide words, as in a table's spare cells. A plan is approved as it shows, so then all is literal."""
    try:
        rows = without_outer_gaps(_blocks(SyntaxTreeNode(_PARSER.parse(text)), "", spaced=True))
    except RecursionError:  # The parser sets no limit on emphasis within emphasis.
        return literal_rows(text)
    languages = (fence.language for fence in {row.fence for row in rows} if fence)
    hidden = Counter(text) - Counter("".join([*(row.text for row in rows), *languages]))
    return literal_rows(text) if any(map(str.isalnum, hidden)) else rows


def literal_rows(text: str) -> list[Row]:
    return without_outer_gaps(Row((Run(line),)) for line in text.split("\n"))


def _blocks(parent: SyntaxTreeNode, indent: str, spaced: bool) -> Iterator[Row]:
    for node in parent.children:
        yield from _block(node, indent)
        if spaced:
            yield Row()


def _block(node: SyntaxTreeNode, indent: str) -> Iterator[Row]:
    match node.type:
        case "paragraph" | "heading":
            for runs in _lines(node, "strong" if node.type == "heading" else "plain"):
                yield Row((Run(indent), *runs))
        case "fence" | "code_block":
            info = node.info.strip()
            language = info if _LANGUAGE.fullmatch(info) else ""
            if info != language:
                yield Row((Run(indent), Run(info, "mono")))
            yield from code_rows(node.content.removesuffix("\n"), Fence(node.map[0] if node.map else 0, language))
        case "bullet_list" | "ordered_list":
            for item in node.children:
                yield from _item(item, indent)
        case "blockquote":
            yield from _blocks(node, f"{indent}│ ", spaced=False)
        case "table":
            yield from _table(node, indent)
        case _:
            yield Row((Run(f"{indent}———"),))


def _item(item: SyntaxTreeNode, indent: str) -> list[Row]:
    """It keeps the number that was written, since an answer names an option by it."""
    mark = Run(f"{indent}{item.info}{item.markup} " if item.info else f"{indent}• ")
    rows = list(_blocks(item, indent + INDENT, spaced=False))
    if item.children and item.children[0].type in ("paragraph", "heading"):
        return [Row((mark, *rows[0].runs[1:])), *rows[1:]]
    return [Row((mark,)), *rows]


def _table(table: SyntaxTreeNode, indent: str) -> Iterator[Row]:
    """A list, with each cell beside its column's name: a phone is too narrow for columns."""
    names, *records = [
        [[run for line in _lines(cell, "plain") for run in line] for cell in row.children]
        for section in table.children
        for row in section.children
    ]
    if not 0 < len(records) * sum(1 + len(Row(tuple(name)).text) for name in names) <= MOST_REPEATED:
        for cells in (names, *records):
            runs = [run for cell in cells[: _filled(cells)] for run in (Run(" | "), *cell)]
            yield Row((Run(f"{indent}• "), *runs[1:]))
        return
    for cells in records:
        for column, (name, cell) in enumerate(zip(names, cells, strict=True)):
            heading = [*(Run(run.text, "strong") for run in name), Run(": ")] if name else []
            yield Row((Run(indent + (INDENT if column else "• ")), *heading, *cell))


def _filled(cells: list[list[Run]]) -> int:
    return max((number for number, cell in enumerate(cells, 1) if cell), default=0)


def _lines(node: SyntaxTreeNode, style: Style) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]
    inline = node.children[0].token
    for text, shown in _runs((inline and inline.children) or [], style):
        first, *more = text.split("\n")
        lines[-1].append(Run(first, shown))
        lines += [[Run(rest, shown)] for rest in more]
    return lines


def _runs(tokens: list[Token], style: Style) -> Iterator[Run]:
    styles, links = [style], []
    for token in tokens:
        match token.type:
            case "strong_open" | "em_open":
                styles.append("strong" if token.type == "strong_open" else "emphasis")
            case "strong_close" | "em_close":
                styles.pop()
            case "softbreak" | "hardbreak":
                yield Run("\n")
            case "link_open":
                links.append(token)
            case "link_close":
                yield from _address(links.pop(), "href")
            case "image":
                yield from (Run(f"🖼 {token.content}"), *_address(token, "src"))
            case _:
                yield Run(token.content, "mono" if token.type == "code_inline" else styles[-1])


def _address(token: Token, name: str) -> tuple[Run, ...]:
    title = f" {token.attrs['title']}" if "title" in token.attrs else ""
    return Run(" ("), Run(str(token.attrs[name]), "mono"), Run(f"{title})")
