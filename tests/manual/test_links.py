"""Every page can be reached from the README, and every link, anchor and path leads somewhere."""

import posixpath
import re
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

from tests.manual.pages import PAGES, blocks, nodes, source, spans
from tests.needs import ROOT

PATH = re.compile(r"(?<![\w/.~-])(?:benchmarks|docs|examples|scripts|src|stress|tests|web)/[\w/.-]*\w")
MODULE = re.compile(r"python -m ((?:benchmarks|scripts|stress)[\w.]*)")


@cache
def links(page):
    """Each relative link's file, from the repository's root, and its anchor."""
    found = [urlsplit(node.attrs.get("href") or node.attrs["src"]) for node in nodes(page) if node.tag in ("a", "img")]
    folder, name = posixpath.split(page)
    return [
        (posixpath.normpath(posixpath.join(folder, unquote(link.path) or name)), unquote(link.fragment))
        for link in found
        if not link.scheme
    ]


@cache
def anchors(page):
    """As GitHub makes them."""
    headings = (node.children[0] for node in nodes(page) if node.type == "heading")
    titles = (
        "".join(part.content for part in line.walk() if part.type in ("text", "code_inline")) for line in headings
    )
    counts = Counter(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)
    return {slug + f"-{repeat}" * bool(repeat) for slug, count in counts.items() for repeat in range(count)}


def test_every_link_and_anchor_resolves():
    found = [(page, *link) for page in PAGES for link in links(page)]
    assert len(found) > 200
    assert [(page, file) for page, file, _ in found if not (ROOT / file).exists()] == []
    assert [(page, file, anchor) for page, file, anchor in found if anchor and anchor not in anchors(file)] == []


def test_the_index_names_every_page_and_both_readmes_lead_to_it():
    assert set(PAGES) - {file for file, _ in links("docs/README.md")} == {"docs/README.md"}
    assert all("docs/README.md" in dict(links(readme)) for readme in ("README.md", "README.zh-CN.md"))


def test_every_picture_is_shown():
    pictures = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/images/*")}
    assert pictures - {file for page in PAGES for file, _ in links(page)} == set()


def test_every_path_and_script_shown_exists():
    text = "\n".join(part for page in PAGES for part in (*spans(page), *(block for _, block in blocks(page))))
    paths = {path for path in PATH.findall(text) if "node_modules" not in path}
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []
    modules = [ROOT / name.replace(".", "/") for name in MODULE.findall(text)]
    assert [path for path in modules if not (path.with_suffix(".py").exists() or (path / "__main__.py").exists())] == []


def test_the_two_readmes_give_the_same_commands_links_and_figures():
    def commands(page):
        return [line.partition(" #")[0].strip() for _, text in blocks(page) for line in text.splitlines()]

    assert commands("README.md") == commands("README.zh-CN.md")
    english, chinese = (
        {link for link in links(page) if "README." not in link[0]} for page in ("README.md", "README.zh-CN.md")
    )
    assert english == chinese
    english, chinese = (sorted(re.findall(r"\d+(?:\.\d+)*", source(page))) for page in ("README.md", "README.zh-CN.md"))
    assert english == chinese
