"""Turns a JavaScript regular expression into one for RE2 that masks the same."""

import re

from tailtower.privacy.patterns import refusal

# RE2's own \s is ASCII, and lacks the vertical tab.
_SPACE = r"\t-\r\p{Z}\x{FEFF}"
_NOT_SPACE = (
    r"\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}\x{2030}-\x{205E}"
    r"\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}"
)
_PROPERTIES = {
    "Letter": "L",
    "Lowercase_Letter": "Ll",
    "Uppercase_Letter": "Lu",
    "Mark": "M",
    "Number": "N",
    "Decimal_Number": "Nd",
    "Punctuation": "P",
    "Symbol": "S",
    "Separator": "Z",
    "Hani": "Han",
    "Latn": "Latin",
    "Cyrl": "Cyrillic",
    "Grek": "Greek",
}
_ESCAPE = (
    r"\\(?:u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|u[\da-fA-F]{4}|u\{[\da-fA-F]{1,6}\}|x[\da-fA-F]{2}"
    r"|[pP]\{[\w=]+\}|c[A-Za-z]|0[0-7]{0,2}|k<|.)"
)
_TOKEN = re.compile(rf"{_ESCAPE}|\[(?:\\.|[^\]\\])*+\]?|\(\?<?[=!]|\(\?<[\w$]+>|.", re.DOTALL)
_ATOM = rf"{_ESCAPE}|."
_MEMBER = re.compile(rf"({_ATOM})(?:-({_ATOM}))?", re.DOTALL)
_SET = re.compile(r"\\(?:[dDwWsS]|[pP]\{)")


class PatternError(ValueError):
    """It never quotes the pattern, which may spell out the very thing to be hidden."""


def to_re2(source: str, flags: str = "") -> str:
    if not set(flags) <= set("dgimsuvy"):
        raise PatternError("it has a flag that JavaScript lacks")
    pattern = "".join(_token(token, flags) for token in _TOKEN.findall(source))
    if kept := "".join(flag for flag in "is" if flag in flags):
        pattern = f"(?{kept}){pattern}"
    if reason := refusal(pattern):
        raise PatternError(f"RE2 cannot use it: {reason}")
    return pattern


def _token(token: str, flags: str) -> str:
    if token.startswith("(?"):
        if token[-1] != ">":
            raise PatternError("RE2 has no lookahead or lookbehind")
        return "(?:"
    if token.startswith("["):
        return _class(token, flags)
    if token in (r"\s", r"\S"):
        return f"[{'^' * (token[1] == 'S')}{_SPACE}]"
    if token == "$" and "m" in flags:  # JavaScript ends a line at a carriage return too.
        return r"\r?$"
    return token if token in (r"\b", r"\B") or len(token) == 1 else _escape(token)


def _class(token: str, flags: str) -> str:
    if not token.endswith("]"):
        raise PatternError("it has a [ with no ]")
    negated = token.startswith("[^")
    body = token[1 + negated : -1]
    if "v" in flags and re.search(r"\[|&&|--|\\q", body):
        raise PatternError("RE2 has no operations on character classes")
    if not body:
        return r"(?s:.)" if negated else r"[^\x00-\x{10FFFF}]"
    members = []
    for first, last in _MEMBER.findall(body):
        dash = r"\-" if _SET.match(first) or _SET.match(last) else "-"
        members.append(_member(first) + (dash + _member(last) if last else ""))
    return f"[{'^' * negated}{''.join(members)}]"


def _member(atom: str) -> str:
    if len(atom) == 1:
        return f"\\{atom}" if atom in "[^-" else atom
    return {r"\s": _SPACE, r"\S": _NOT_SPACE, r"\b": r"\x08"}.get(atom) or _escape(atom)


def _escape(token: str) -> str:
    letter, rest = token[1], token[2:]
    if letter in "123456789" or token == r"\k<":
        raise PatternError("RE2 has no backreferences")
    if letter == "0":
        return _code(int(token[1:], 8))
    if not rest:
        # Before any other letter, JavaScript drops the backslash.
        return token if letter in "dDwWfnrtv" else re.escape(letter)
    if letter in "pP":
        name = rest[1:-1].rpartition("=")[2]
        return f"\\{letter}{{{_PROPERTIES.get(name, name)}}}"
    if letter == "c":
        return _code(ord(rest) % 32)
    high, _, low = rest.strip("{}").partition(r"\u")
    return _code(0x10000 + (int(high, 16) - 0xD800) * 0x400 + int(low, 16) - 0xDC00 if low else int(high, 16))


def _code(point: int) -> str:
    if 0xD800 <= point <= 0xDFFF:
        raise PatternError("RE2 cannot match half of a character")
    return f"\\x{{{point:X}}}"
