"""The Markdown pages, as the tests of the manual read them."""

import re
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from tests.needs import ROOT

PAGES = sorted(path.relative_to(ROOT).as_posix() for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")))
# The first column of its tables has the words of other programs, and is not read.
COMPARISONS = "docs/other-tools.md"


class Row(NamedTuple):
    cells: dict[str, str]
    """Each cell's Markdown, by its column's head."""
    section: str
    text: str


@cache
def source(page):
    return (ROOT / page).read_text("utf-8")


@cache
def nodes(page):
    text = re.sub(r"(?m)^\| [^|]*\|", "| |", source(page)) if page == COMPARISONS else source(page)
    return list(SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).walk(include_self=False))


def spans_in(markdown):
    return re.findall(r"`([^`]+)`", markdown)


def spans(page):
    return [node.content for node in nodes(page) if node.type == "code_inline"]


def blocks(page):
    """The language of each code block, which is empty if it is only indented, and its text."""
    return [(node.info, node.content) for node in nodes(page) if node.type in ("fence", "code_block")]


def rows(page, first_head):
    """The rows of each table whose first column has that head."""
    section = ""
    for node in nodes(page):
        if node.type == "heading":
            section = node.children[0].content
        elif node.type == "table":
            lines = (line for part in node.children for line in part.children)
            heads, *body = ([cell.children[0].content for cell in line.children] for line in lines)
            if heads[0] == first_head:
                yield from (Row(dict(zip(heads, cells, strict=True)), section, " ".join(cells)) for cells in body)


def section(page, title):
    return re.search(rf"(?ms)^#+ {re.escape(title)}$(.*?)(?=^## |\Z)", source(page))[1]
