"""Private key blocks, and random strings that nothing explains."""

import binascii
import re
from collections.abc import Iterator

from tailtower.privacy.looks import is_random
from tailtower.privacy.rule import BREAK, Rule, Span, lazy, matches

KIND = r"(?:[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?|OpenVPN Static key V1)"
BEGIN = rf"BEGIN {KIND} ?-+|Private-Lines: \d+"
# What can stand before a line of a key: a diff's sign, a line number, quotes, a comment's mark, a log's time.
GUTTER = r"""(?:[ \t"'`,+>|#*/\\-]|→|\d+[:\t→ -])*"""
HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]*"
BODY = r"(?:[A-Za-z0-9+/=]|\\+/)"
LINE_RUN = lazy(rb"(?:[A-Za-z0-9+/=]+|\\{1,8}/)+")
END = lazy(rb"-{1,5} ?END ")
LINE = lazy(rb"(.*?)(?:\r?\n|\\{1,8}[rn]|\Z)")
HEADER_LINE = lazy(HEADER.encode())
CUT_SHORT = lazy(rb"[A-Za-z0-9+/]{1,15}(?=\.\.\.|\xe2\x80\xa6)")
NO_GUTTER = lazy(rb"[A-Za-z]{2}|\$ ")


def key_bodies(data: bytes) -> Iterator[Span]:
    """Follows a block line by line, whatever stands before each line, to its end or to where it was cut off."""
    position = 0
    for _, start in matches(BEGIN)(data):
        if start < position:
            continue
        position, misses, in_body = start, 0, False
        while position < len(data) and misses <= (0 if in_body else 3):
            line = LINE.match(data, position)
            assert line
            footer = END.search(data, position, line.end(1))
            end = footer.start() if footer else line.end(1)
            runs = [run.span() for run in LINE_RUN.finditer(data, position, end)]
            long = [(a, b) for a, b in runs if b - a >= 16]
            if header := HEADER_LINE.search(data, position, end):
                yield header.span()
                misses = 0
            elif long:
                yield long[0][0], runs[-1][1] if footer else long[-1][1]
                in_body, misses = True, 0
            elif in_body and (cut := CUT_SHORT.search(data, position, end)):
                yield cut.span()
                misses += 1
            elif (
                runs
                and not (footer and is_gutter(data, runs))
                and is_last_line(data, position, runs, in_body=in_body, after_header=position > start)
            ):
                yield runs[-1]
            elif end > position:
                misses += 1
            position = footer.end() if footer else line.end()
            if footer:
                break


def is_gutter(data: bytes, runs: list[Span]) -> bool:
    return data[slice(*runs[-1])].strip(b"+/").isdigit() or data[slice(*runs[-1])] == b"+"


def is_last_line(data: bytes, start: int, runs: list[Span], *, in_body: bool, after_header: bool) -> bool:
    """The short end of a key, or as much of it as a cut left: one word, after nothing but a gutter."""
    first, last = runs[-1]
    alone = NO_GUTTER.search(data, start, first) is None
    if in_body:
        return alone or data[first:last].endswith(b"=") or data.find(b"END ", last, last + 120) > 0
    return after_header and alone and data.startswith((b"MI", b"MH", b"MC", b"b3B"), first)


PUBLIC_BEFORE = lazy(
    rb"""(?ix)(?:sha-?\d+|md5|h1|base64|ssh-\w+|nistp\d+|integrity|hash|checksum|digest|etag|nonce|cursor|fingerprint
    |pub(?:lic)?[_ -]?key|(?:next|page|continuation)_?token|(?:\b|_)id|sum|/d|/folders)\W{1,6}\Z"""
)
PUBLIC_START = lazy(
    rb"sha\d+-|(?:srv|mcp)?toolu_|(?:msg|req|call|resp|chatcmpl|run|thread|asst|file|pk|cs|pi|ch|evt)[_-]|_Z|Qm|0x|"
    rb"iVBOR|R0lGOD|/9j/|AAAA[BCE]"
)
# Digits and both cases side by side, as few names and no hex digest have them.
JUMBLE = r"(?:[a-z]\d+[A-Z]|[A-Z]\d+[a-z]|[a-z][A-Z]+\d|\d[a-z]+[A-Z]|[a-z][A-Z][a-z][A-Z]|[a-z][A-Z]{2}[a-z])"
RUN = r"[\w+/-]"
SHORTEST, LONGEST = 32, 200
LONGEST_GUTTER = 48
BLOCK_LINE = lazy(rb"-----BEGIN [A-Z\d ]+-*|[A-Za-z0-9+/=\\]{40,}|%s" % HEADER.encode())
CAPITAL = lazy(rb"[A-Z]")
NOT_HEX = lazy(rb"[G-Zg-z]")


def is_unexplained(data: bytes, start: int, end: int) -> bool:
    if not SHORTEST <= end - start <= LONGEST or PUBLIC_START.match(data, start):
        return False
    value = data[start:end]
    # A path with a digest in it has lower-case hex and a few capitals.
    if len(CAPITAL.findall(value)) * 8 < len(value):
        return False
    if PUBLIC_BEFORE.search(data[max(0, start - 24) : start]) or not NOT_HEX.search(value):
        return False
    if not is_random(value, 0.5) or b"bcdefgh" in value.lower():
        return False
    return not (is_encoded_text(value) or in_public_block(data, start))


def is_encoded_text(value: bytes) -> bool:
    """Base64 of plain words. With a colon or an equals sign they may be a login or a setting."""
    try:
        text = binascii.a2b_base64(value.lstrip(b"+") + b"==")
    except binascii.Error:
        return False
    return re.fullmatch(rb"[A-Za-z\d,.!?'\n]*(?: [A-Za-z\d,.!?'\n]*)+", text) is not None


def in_public_block(data: bytes, position: int) -> bool:
    header = data.rfind(b"-----BEGIN ", max(0, position - 4096), position)
    is_public = header >= 0 and b"PRIVATE" not in data[header : header + 40]
    if not is_public or data.find(b"-----END ", header, position) >= 0:
        return False
    # `grep` and `head` show a block's start without its end, and what follows is then no part of it.
    return all(len(between) <= LONGEST_GUTTER for between in BLOCK_LINE.split(data[header:position]))


KEYS = (
    Rule(
        "private key",
        "PRIVATE KEY|Static key V1|Private-Lines",
        key_bodies,
        hides=(
            "<begin>\n«<b64>»\n«<b64>»\n«<b6>==»\n<end>",
            r'"<begin>\n«<b64>»\n«<b20>»\n<end>\n"',
            "<begin>\n«<b64>»\n«<b9>»",
            "<begin>\n«<b64>»\n$ ls",
            "     1\t<begin>\n     2\t«<b64>»\n     3\t<end>",
            "<begin> «<b64> <b64> <b8>» <end>",
        ),
        keeps=('if line.startswith("<begin>"):\n    return parse(line)',),
    ),
    Rule(
        "private key without its start",
        "END [A-Z0-9 ]*PRIVATE KEY",
        matches(rf"({BODY}{{16,}}(?:{BREAK}{GUTTER}{BODY}+)*|{BODY}+=){BREAK}{GUTTER}END {KIND}"),
        ("«<b30>»\n«<b64>»\n«<b10>==»\n<end>",),
    ),
    Rule(
        "private key in base64",
        "LS0tLS1CRUdJTi",
        matches(r"LS0tLS1CRUdJTi(?:BSU0Eg|BQUklW|BFQyBQ|BPUEVO|BFTkNS|BEU0Eg)[A-Za-z0-9+/=]+"),
        ("LS0tLS1CRUdJTiBQUklW<b400>",),
    ),
    Rule(
        "private part of a JSON web key",
        r'"kty\\*"',
        matches(r'"(?:d|p|q|dp|dq|qi|k)\\*": ?\\*"([\w-]{20,})'),
        ('{"kty": "EC", "d": "«<s43>»"}',),
    ),
    Rule(
        "a random string",
        rf"{JUMBLE}(?:{RUN}*{JUMBLE})",
        matches(rf"(?:\\[nrt])?({RUN}*{JUMBLE}{RUN}*=?=?)", is_unexplained),
        hides=("use «<a48>» to sign in",),
        keeps=(
            '"integrity": "sha512-<b86>=="',
            "golang.org/x/text v0.14.0 h1:<b43>=",
            "commit <h40>",
            "ssh-ed25519 AAAAC3<b62>",
            "convertUtf8ToBase64UrlWithoutPaddingV2",
        ),
        wordless=True,
    ),
)
