"""What a phone would show of some markup."""

from html.parser import HTMLParser
from typing import NamedTuple

from markdown_it import MarkdownIt

COMMONMARK = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HARMLESS = {"p", "br", "b", "strong", "i", "em", "code", "pre", "blockquote"}


class Shown(NamedTuple):
    text: str
    quoted: bool
    code: bool


class Screen(HTMLParser):
    """`lines` as they show, `prose` the text outside code, and `others` the tags that are more than text style."""

    def __init__(self, html):
        super().__init__()
        self.open, self.others, self.prose, self._lines = [], [], "", []
        self.feed(html)
        self.close()
        assert not self.open, f"unclosed: {self.open}"
        self.lines = [one._replace(text=one.text.replace("\u200b", "").replace("\u00a0", " ")) for one in self._lines]
        self.text = "\n".join(one.text for one in self.lines)

    @classmethod
    def of_markdown(cls, markdown, soft_break="\n"):
        tokens = COMMONMARK.parse(markdown)
        for token in (child for parent in tokens for child in parent.children or () if child.type == "softbreak"):
            token.type, token.content = "text", soft_break
        html = COMMONMARK.renderer.render(tokens, COMMONMARK.options, {})
        html = html.replace("\n</code></pre>", "</code></pre>").replace("<br />", "")
        return cls(html.replace("<blockquote>\n", "<blockquote>").replace("\n</blockquote>", "</blockquote>").strip())

    @classmethod
    def of_plain(cls, text):
        return cls(text.replace("&", "&amp;").replace("<", "&lt;"))

    def handle_starttag(self, tag, attrs):
        self.others += [tag] * (tag not in HARMLESS)
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open[-1:] == [tag], f"</{tag}> closes {self.open}"
        self.open.pop()

    def handle_data(self, data):
        self.prose += " " if {"code", "pre"} & set(self.open) else data
        for number, text in enumerate(data.split("\n")):
            if number or not self._lines:
                self._lines.append(Shown("", "blockquote" in self.open, "pre" in self.open))
            if text:
                self._lines[-1] = Shown(self._lines[-1].text + text, "blockquote" in self.open, "pre" in self.open)
