"""A reply without the commonest marks of Markdown. Every hit passes here, so it is one pattern and no parser."""

import re

# Code is taken whole, so that nothing in it counts as a mark. What the pattern is unsure of stays as it was written.
# Each branch looks behind only after its first character, which lets the engine skip the text between marks.
_MARKED = re.compile(
    r"""
      \n [ ]*+ (?P<fence>`{3,}+|~{3,}+) [^`\n]*+ (?P<block>(?s:.*?)) (?:\n [ ]*+ (?P=fence) [ \r]*+ $|\Z)
    | ` (?<![`\\]`) (?P<second>`?+) (?!`) (?P<code>.{1,500}?) (?<!`) `(?P=second) (?!`)
    | \* (?<![!-'*-~]\*) \* (?!\s) (?P<strong>[^*\n]{1,500}+) (?<!\s) \*\* (?![\w*/])
    | \[ (?<![\w\]!\\]\[) (?P<label>[^\[\]\n]{1,200}+) \] \( [^()\s]{1,500}+ \)
    | \n (?P<space>\#{1,6}[ ] | \|(?:[ :]*+ -++ [ :]*+ \|)++)
    """,
    re.ASCII | re.MULTILINE | re.VERBOSE,
)


def unmarked(markdown: str) -> str:
    return _MARKED.sub(_words, f"\n{markdown}")[1:]


def _words(found: re.Match[str]) -> str:
    if inner := found["strong"] or found["label"]:
        return _MARKED.sub(_words, inner)
    return found["block"] or found["code"] or "\n"
