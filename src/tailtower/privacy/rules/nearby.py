"""Secrets in no set syntax: a word that looks like a key or a password, soon after one that speaks of such things."""

from collections.abc import Iterator

from tailtower.privacy.looks import is_mixed, is_placeholder, is_random, is_scramble
from tailtower.privacy.rule import Rule, Span, compiled, lazy, matches
from tailtower.privacy.rules.keys import JUMBLE, LONGEST, PUBLIC_BEFORE, PUBLIC_START, RUN

REACH = 100
# Not `input_tokens`, which counts.
KEY_TALK = (
    r"(?i:token(?:\b|_)|\btokens|secret|passw|credential|authoriz|oauth|"
    r"(?:api|access|private|auth|licen[cs]e|sign\w*)[ _-]?key|_keys\b|"
    r"(?:en|de)crypt|hmac|_headers=|api_?hash|otp_|\blog ?in\b|\bauth\b|http-basic)|"
    r"/(?:magic|reset|verify|confirm|invite)\?|(?:Client|Wallet|Auth|API|Api)\(|密码|密钥|秘钥|令牌|私钥"
)
# On the same line, or on the next one after a colon or a tag. Where the word is part of a path, it says nothing.
KEY_TALK_BEFORE = lazy(
    rb"(?:%s)(?![\w.-]*/)(?:[^\n\\]|\\{1,8}+(?!n))*(?:[:>](?:[\s\d+]|\\+[rn])*(?:- )?)?\Z" % KEY_TALK.encode()
)
KEY_SHAPE = rf"[0-9a-f]{{16}}|\d[A-Za-z]+\d+[A-Za-z]|{JUMBLE}{RUN}*{JUMBLE}"
# What makes hex a commit, a digest or an id.
NAMED_BEFORE = lazy(rb"(?i)(?:[@#.:]|(?:\b(?:commit|rev|revision|ref|in|at|by|from|since|request|trace)|id)\W{1,6})\Z")
WORD = lazy(rb"(?:\\[nrt]|(?<![\w+/\\-]))([\w+/-]{16,%d}+=?=?)" % LONGEST)
UUID = lazy(rb"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-")


def keys_after_talk(data: bytes) -> Iterator[Span]:
    covered = 0
    for _, position in matches(KEY_TALK)(data):
        limit = position + REACH
        for word in WORD.finditer(data, max(covered, position), limit + LONGEST):
            if word.start(1) > limit:
                break
            if is_talked_of(data, *word.span(1)):
                yield word.span(1)
            covered = word.end()
        covered = max(covered, limit)


def is_talked_of(data: bytes, start: int, end: int) -> bool:
    word, before = data[start:end], data[max(0, start - REACH - 16) : start]
    digest = word.removeprefix(b"0x")
    if not is_random(digest, 0.5) or not compiled(KEY_SHAPE).search(word) or UUID.search(word):
        return False
    if PUBLIC_START.match(digest) or (b"/" in word and word.islower()) or data.startswith((b".js", b".css"), end):
        return False
    if NAMED_BEFORE.search(before[-16:]) or (PUBLIC_BEFORE.search(before[-24:]) and b"api_hash" not in before.lower()):
        return False
    return KEY_TALK_BEFORE.search(before) is not None


PASSWORD_TALK = (
    r"""(?i:passw(?:or)?d|_pwd?[_(]|bcrypt\.\w+\(|\blog ?in (?:with|as)|credentials|creds)|密码|口令|"""
    r"""(?:Sequelize|PDO|[Cc]onnect(?:ion)?)\((?:\\*["'][^"'\n]*["'], ?){2}|"""
    r"""\b(?:root|[Aa]dmin|sa|postgres)(?:\\*["'], ?\\*["']| ?/ )"""
)
# A word of its own, or all of a string, perhaps after `user:`.
CHOSEN = lazy(
    rb"""(?:(?<=[\s"'`\x80-\xbf])|(?<=\\n))(?:[a-z]{2,20}:)?([^\s"'`\\\x80-\xff]{6,40}+)"""
    rb"""(?=\\*["'`]|\\+[rn]|[\s\x80-\xff]|\Z)"""
)
# A word and a number, or letters and digits around one of the signs that password rules ask for.
CHOSEN_SHAPE = lazy(rb"[A-Za-z][A-Za-z\d]*?[A-Za-z]{3}_?\d{2,}|[A-Za-z\d][A-Za-z\d]*[!@#$%^&*][\w!@#$%^&*]*")
STANDARD = lazy(
    rb"(?i).*(?:sha|base|utf|iso|rfc|aes|rsa|int|curve|secp|pkcs|cve|win|python|issue|bytes|chacha|char)[_#]?\d+"
)
LINE_REST = lazy(rb"(?:[^\n\\]|\\{1,8}+(?!n)){0,48}")


def passwords_after_talk(data: bytes) -> Iterator[Span]:
    for _, position in matches(PASSWORD_TALK)(data):
        line = LINE_REST.match(data, position)
        assert line
        for word in CHOSEN.finditer(data, position, line.end() + 42):
            start, text = word.start(1), word[1].rstrip(b".,;")
            if word.start() <= line.end() and is_chosen(data, start, text):
                yield start, start + len(text)


def is_chosen(data: bytes, start: int, word: bytes) -> bool:
    if word.isdigit():
        return data.endswith("密码".encode(), 0, start)
    if (
        len(word) < 7
        or not is_mixed(word)
        or is_placeholder(word)
        or STANDARD.fullmatch(word)
        or b"passw" in word.lower()
    ):
        return False
    is_quoted = data[start - 1 : start] in b"\"'`"
    return CHOSEN_SHAPE.fullmatch(word) is not None or (is_quoted and len(word) >= 10 and is_scramble(word, 0.55))


NEARBY = (
    Rule(
        "a random word after talk of keys",
        KEY_SHAPE,
        keys_after_talk,
        hides=(
            "tool login «<h40>»",
            'speech = SpeechClient("«<h40>»")',
            'add_argument("--token", default="«<h32>»")',
            "Your new API key is:\n\n    «<h40>»",
            "tokens:\n  - «<h32>»",
            "API_KEYS=«<a24>»,«<a24>»",
            "把token换成«<h32>»再试",
        ),
        keeps=(
            "the token bug came in <h40>",
            "uses: some/auth@<h40>",
            "fix token refresh\ncommit <h40>",
            "js-tokens-4.0.0.tgz#<h40>",
        ),
        wordless=True,
    ),
    Rule(
        "a likely password after talk of passwords",
        r"(?i:passw(?:or)?d|_pw|bcrypt\.|log ?in (?:with|as)|credentials|creds)|密码|口令|"
        r"Sequelize|PDO|onnect(?:ion)?\(|"
        r"""(?:root|dmin|\bsa|postgres)(?:\\*["'],| ?/ )""",
        passwords_after_talk,
        hides=(
            'connect("db", "root", "«Autumn@<d3>»", "shop")',
            'user, password = "kim", "«autumn<d4>»"',
            "Log in with admin / «autumn#<d4>».",
            "new Sequelize('shop', 'app', '«Autumn<d3>»')",
            "creds are deploy:«autumn42!»",
            "WiFi密码«<d8>»",
            "密码改成«autumn!9»了",
        ),
        keeps=('hash_password(text, "pbkdf2_sha256")', "the password goes through Argon2id", '("root", "children")'),
    ),
)
