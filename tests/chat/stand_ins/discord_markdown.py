"""Discord's Markdown as HTML. It is no CommonMark: any three backticks end a block, wherever they stand."""

import html
import re

RULES = re.compile(
    r"""(?P<quote>^>\ [^\n]*(?:\n>\ [^\n]*)*)
    | ```(?:[a-z0-9_+.\#-]+\n)?\n*(?P<pre>[^\n].*?)\n*```
    | \\(?P<escaped>[^0-9A-Za-z\s])
    | (?P<ticks>`+)(?P<code>.*?[^`])(?P=ticks)(?!`)
    | \*\*(?P<b>(?:\\.|[^\\])+?)\*\*(?!\*)
    | \*(?=\S)(?P<i>(?:\\.|[^\\*])+?)\*(?!\*)
    | (?P<other>^\ *(?:\#{1,3}|-\#|[-*]|\d+\.|>>>)\ | \|\| | ~~ | _ | \[[^\]]*\]\( | <[@\#:at/] | https?:// | :\w+:)""",
    re.X | re.S | re.M,
)
NOT_A_LINE_START = "\u200b"


def to_html(text, within_quote=False):
    pieces, at = [], 0
    for found in RULES.finditer(text):
        pieces += [html.escape(text[at : found.start()]), _element(found, within_quote)]
        at = found.end()
    return "".join([*pieces, html.escape(text[at:])])


def _element(found, within_quote):
    kind, text = found.lastgroup, found[found.lastgroup]
    if kind == "quote" and not within_quote:
        return f"<blockquote>{to_html(re.sub(r'(?m)^> ', '', text), True)}</blockquote>"
    if kind in ("b", "i"):
        return f"<{kind}>{to_html(NOT_A_LINE_START + text, within_quote)}</{kind}>"
    if kind == "code" and found["ticks"] == "``":
        text = text.removeprefix(" ").removesuffix(" ")
    return html.escape(text) if kind == "escaped" else f"<{kind}>{html.escape(text)}</{kind}>"
