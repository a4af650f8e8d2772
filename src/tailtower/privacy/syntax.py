"""The ways in which a name and its value are written down, across languages, config files, commands and prose."""

import re

from tailtower.privacy.looks import SAMPLE
from tailtower.privacy.names import CHINESE_PASSWORDS, CHINESE_TOKENS, STEM
from tailtower.privacy.rule import lazy

# RE2 finds the few names worth a look. The patterns after CANDIDATE are anchored, and read what follows a name.
AFTER_NAME = (
    r"""(?:\\*["'`\]*]|&quot;|%22){0,3}(?:[ \t]*(?:[=:>]|%3[ADad]|：|是|为|\?=|!=|\[\] ?=|,\s*\\*["']|\(\\*["']|</)"""
    r"""|[ \t|]+"""
    r"""(?:[\w()@]+:? +){0,4}(?:\\*["'`]|[^\s(]*(?:[\d!@#$%^&~]|[A-Z][a-z][A-Z]|[a-z][A-Z]{2}))"""
    r"""| is \S+[^\w\s]\S|(?:[\s+]|\\+[rn])+\\*"?[Vv]alue| \{)"""
)
CANDIDATE = rf"[\w.-]*(?:(?:{STEM})(?:[A-Z\d_.-][\w.-]*)?{AFTER_NAME}|-[\w-]*(?i:pass|pwd|secret|token|key)\w* +[^\s-])"

NAME = lazy(rb"[\w.-]*+(?:(?:%s)[\w.-]*+)?" % "|".join(CHINESE_PASSWORDS + CHINESE_TOKENS).encode())
# pair: name="A" value="b"    element: <a>b</a>    typed: a: str = "b"    compared: a == "b", set("a", "b"), setA("b")
# assigned: a=b, a: b         told: a is b         spaced: a b
SEPARATOR = lazy(
    rb"""(?:\\{0,8}["'`\]*]|&quot;|%22){0,3}
    (?: (?P<pair>(?>(?:[\s,+]|\\{1,8}[rn]){1,80})(?:\\{0,8}")?(?:Parameter)?(?:[Vv]alue|content)(?:\\{0,8}")?[ ]?[:=]
              | [ ]\{[^{}]{1,300}?\bdefault[ ]{1,20}=
              | </(?:key|name)>(?>(?:[\s\d+]|\\{1,8}[rn]){0,80})<(?:string|value)>)
      | (?P<element>(?:[ ][\w:]{1,20}="[^"<>]{0,40}"){0,3}>(?:<!\[CDATA\[)?(?=[^<\n]{1,4096}+(?:</|\]\]>)))
      | (?P<typed>(?::[ ]?[&\w.\[\]<>|?'\ ]{1,40}?|[ ]string|\[\d*\])[ ]?=(?!=)(?=[ ]?[bru]?\\{0,8}["'`]))
      | (?P<compared>[ ]?(?:[=!]==?(?=[ ]|\\{0,8}["'])
              | \((?=\\{0,8}["'])|(?<=["']),\s{0,80}+(?=\\{0,8}["'])))
      | (?P<assigned>[ \t]{0,80}+(?:=>(?=[ ]|\\{0,8}["'])|[:?]?=|(?<![ ]):(?!:)-?|:(?=[ "'\\])
              |%3[ADad]|\xef\xbc\x9a)(?:\*\*(?=[ ]))?)
      | (?P<told>(?:[ ]is[ ]\w{1,20})?[ ](?:\d|for[ ][^\s:]{1,80}|\([\w\ -]{1,40}\)):
              | (?:[ ](?:for|of|on)(?:[ ][\w@.-]{1,40}){1,3}?)?
                (?:[ ](?:is|are|was|to|as|now|set|changed|reset)\b){1,3}:?
              | [ ]?(?:\xe6\x98\xaf|\xe4\xb8\xba)(?::|\xef\xbc\x9a)?)
      | (?P<spaced>[ \t|]{1,80}+)
    )[ \t]{0,80}+
    (?:[(\\]?(?:\r?\n|\\{1,8}n)(?>(?:[ \t+\d]|\\{1,8}t){0,80})(?=\\{0,8}["'][^\s"']{12,256}+["'](?!:)))?""",
    re.VERBOSE,
)
OPEN_QUOTE = lazy(
    rb"""(?:[bru@LN]|\[ ?|\w{0,20}(?:Secret|Str)\w{0,10}\(|Some\()?"""
    rb"""(\\{0,8}(?:\"\"\"|'''|["'`])|&quot;|%22|\xe2\x80[\x9c\x98]|\xe3\x80\x8c)"""
)
AFTER_STRING = lazy(rb"[ ]|[,)+;](?:[ )\\;,.:]|\Z)")
CLOSERS = {"“": "”", "‘": "’", "「": "」"}
# It stops at a space, a closing quote, an escaped line break, Chinese text, or the next field of a list.
BARE = (
    rb"""(?:[^\s"'`\\&;,<\x00-\x1f\xe0-\xff]|["'`](?=\w)|\\(?![\\nrt"'])|<(?!/)|[&;,](?![ ]?[A-Za-z][\w .-]{1,30}=))"""
)
BARE_SAMPLE = lazy(BARE + b"{1,%d}" % SAMPLE)
BARE_REST = lazy(rb"(?:[\w+/=.-]+|%s)*" % BARE)
# On a line of its own, a comma or an ampersand can only be the password's.
ALONE = rb"""(?:[^\s"'\\\xe0-\xff]|["'](?=\w)|\\(?![\\nrt"']))"""
ALONE_SAMPLE = lazy(ALONE + b"{1,%d}" % SAMPLE)
ALONE_REST = lazy(rb"(?:[\w+/=.-]+|%s)*" % ALONE)
# Up to a space, an escaped line break, Chinese text, a closing tag or the next field, whatever other signs it holds.
WHOLE_WORD = lazy(
    rb"(?:(?!\\{1,8}[nr]|</[a-z]{3}|&quot;|%22|[&;,](?:[A-Z]?[a-z]{2}|[A-Z]{3})[\w .-]{0,30}=)[!-~]){8,128}"
)
SIGN = lazy(rb"[^\w+/=.-]")
CLOSED = lazy(rb"""[bru@LN\[]?(\\*["'`]).*\1(?:[,;:.?)\]}/>]|\Z)""")
LINE_END = lazy(rb"""[ \t]{0,80}+(?:\r?\n|\\+[rn]|\Z|[#`]|\\*"|[\xe3-\xef])""")
LINE_START = lazy(rb"(?:\A|\n|\\n)[\s\d>+:-]*(?:export )?\Z")
WORDS = lazy(rb"[a-z]+(?: [a-z]+){2,23}(?=\r?\n|\\+[rn]|[\xe3-\xef]|\Z)")
NEXT_ITEM = lazy(rb"""\\{0,8}["'],\s{0,80}+\\{0,8}["']([^\s"'\\]++)""")
BLOCK = lazy(rb"[|>][+-]?(?:\r?\n|\\{1,8}n)(?:[ ]{0,8}\d{1,6}\t)?(\+?[ \t]++)(?=\S)")
BLOCK_LINE = lazy(rb"((?:[^\r\n\\]+|\\{1,8}+[^rn\r\n])*)(?:(?:\r?\n|\\{1,8}n)(?:[ ]{0,8}\d{1,6}\t)?)?")
# Most names that only may be a secret's, such as `key`, are done with here.
LONG_VALUE = lazy(rb"[^\s,;]{0,48}?\s{0,80}+[\w+/=.:~%|-]{12}")
# An agent's own id for a conversation, which opens nothing.
SESSION_UUID = lazy(rb"(?i)[\w.-]{0,20}session[_-]?id\W{1,8}[0-9a-f]{8}-[0-9a-f]{4}-")


def starts_line(data: bytes, position: int) -> bool:
    return LINE_START.search(data[max(0, position - 24) : position]) is not None


def whole_word(data: bytes, start: int) -> bytes:
    """A quote ends it only if one stands earlier on the line, or may do so on a line too long to look back over."""
    word = WHOLE_WORD.match(data, start)
    if not word or CLOSED.match(word[0]):
        return b""
    before = data[max(0, start - SAMPLE) : start].rpartition(b"\n")[2]
    ends = (word[0].find(quote) for quote in b"\"'`" if quote in before or len(before) == SAMPLE)
    return word[0][: min((end for end in ends if end >= 0), default=None)].rstrip(b"\\")


def closing(data: bytes, start: int, quote: bytes, limit: int) -> int:
    """Where a quoted value ends: at its quote, with as many backslashes as it opened with, or else with the line."""
    closer = re.escape(CLOSERS.get(quote.decode(), quote.decode()).encode())
    match = re.compile(rb"(?<!\\)%s|\r?\n" % closer).search(data, start, limit)
    return match.start() if match else min(limit, len(data))


def block_end(data: bytes, block: re.Match[bytes]) -> int:
    """Of a YAML block, whose lines all start as its first does."""
    position = block.end()
    while True:
        line = BLOCK_LINE.match(data, position)
        assert line
        if line.end() == line.end(1) or not data.startswith(block[1], line.end()):
            return line.end(1)
        position = line.end()
