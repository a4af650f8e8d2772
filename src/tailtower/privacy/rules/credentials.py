"""Secrets that their place gives away: after a label, in a header or in an address."""

from tailtower.privacy import labels
from tailtower.privacy.looks import SAMPLE, is_mixed, is_random, is_real, is_scramble
from tailtower.privacy.names import STEM
from tailtower.privacy.quotes import over_splices
from tailtower.privacy.rule import QUOTE, Rule, Span, lazy, matches
from tailtower.privacy.values import is_code

PATH = r"\\*/"
PORT_AND_PATH = lazy(rb"\d{2,5}[/?#,]")
# A password with double quotes in it. It starts unlike a port, and no quote in it is one that ends a string.
_INNER_QUOTE = r"""(?:"+[^\s",:;)\]}<>]|"[,:;)\]}<>]\w)"""
WITH_QUOTES = rf"""(?:[^\s"\d]|\d+[^\s"\d\\/?#,]|{_INNER_QUOTE})(?:[^\s"]|{_INNER_QUOTE})*"*"""
COOKIE_PAIR = lazy(rb"""(?<![\w.%$-])([\w.%$-]+)=("[^\s";]+"|[^\s;"'\\\x80-\xff]+)""")
COOKIE_ATTRIBUTES = (b"path", b"domain", b"expires", b"max-age", b"samesite", b"priority")
COOKIE_HEADER = (
    r"""(?i:cookie)(?:\\*["']\]?)?(?:: *\[?(?:\\*["'])?| (?:\\*["'])?|(?: ?=|,) *\[?\\*["'])"""
    r"""[\w.%$-]+=|-b \\*["']?[\w.-]+="""
)


def is_url_password(data: bytes, start: int, end: int) -> bool:
    return PORT_AND_PATH.match(data, start, end) is None and is_real(data, start, end)


def is_token(data: bytes, start: int, end: int) -> bool:
    value = data[start:end]
    return is_real(data, start, end) and (
        is_random(value)
        or is_scramble(value[:SAMPLE], 0.5)
        or (is_mixed(value) and not is_code(value))
        or (end - start > 19 and value.isalnum())
        or end - start > 31
    )


def is_basic(data: bytes, start: int, end: int) -> bool:
    value = data[start:end]
    return len(value) % 4 == 0 and (value.endswith(b"=") or is_random(value, 0.5))


def cookie_values(data: bytes) -> list[Span]:
    spans = []
    for start, end in matches(rf"""(?:{COOKIE_HEADER})(?:; +|[^\s"'\\]|"[^\s";]*" ?)*""")(data):
        for pair in COOKIE_PAIR.finditer(data[start:end]):
            value = start + pair.start(2), start + pair.end(2)
            if pair[1].lower() not in COOKIE_ATTRIBUTES and is_real(data, *value):
                spans.append(value)
    return spans


LABELLED = Rule(
    "a value labelled as secret",
    rf"(?:{STEM})[^a-z]",
    over_splices(labels.labelled_values),
    hides=(
        "DB_PASSWORD=«<p14>»",
        "DB_PASSWORD=«<a4>'[<a3>,Ab=\"(<a4>»",
        "  api_key: «&?,<a5>^)<a5>»",
        "password: «dragon_77»",
        "secret_key = '''«<a20>»'''",
        "export JWT_SECRET='«<p20>»'",
        '{"client_secret": "«<s32>»"}',
        r"{\"password\":\"«<p12>»\"}",
        "  password: «sunshine»",
        "passphrase: «maple orbit candle tundra»",
        'api_key: str = "«<h32>»"',
        "<Password>«<a12>»</Password>",
        '<add key="ApiKey" value="«<h32>»"/>',
        "- name: API_TOKEN\n  value: «<h20>»",
        "define('DB_PASSWORD', '«<p12>»');",
        "deploy --password «<a10>» --verbose",
        "Server=db;User Id=sa;Password=«<a12>»;Encrypt=true",
        "machine example.org login me password «<a12>7»",
        "the password is «<a9>7».",
        "数据库密码是«<a9>7»，请保密",
        "secret: |\n  «<h40>»\nnext: 1",
    ),
    keeps=(
        "token = next(tokens)",
        "password: str",
        "max_tokens=4096",
        "connect(user=user, password=password)",
        'api_key = os.environ["API_KEY"]',
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "API_KEY=your-api-key-here",
        '"jsonwebtoken": "^9.0.2"',
        '"password": "Enter your password"',
        "  --password PASSWORD   the password to use",
        "SyntaxError: Unexpected token: punc",
        'fields = ["password", "username"]',
    ),
)

HEADERS = (
    Rule(
        "Authorization header",
        "(?i:authorization)",
        matches(
            rf"(?i:authorization)(?:{QUOTE}\]?)?[ \t]*[:=,]>?[ \t]*\[?(?:{QUOTE})?(?:[A-Za-z][\w-]{{1,19}} +)?"
            r"([\w.~+/=:|%!@#*$-]{6,})",
            is_token,
        ),
        ("Authorization: token «<h40>»", '"authorization": "«<a24>»"'),
        ("Authorization: Bearer $TOKEN", "authorization = request.headers"),
    ),
    Rule(
        "Bearer token",
        "(?i:bearer)[ %+]",
        matches(r"(?i:bearer)(?: +|%20|\+)([\w.~+/|%-]{4,}(?::[\w-])?[\w.~+/|%-]{3,}[\w+/~-]=*)", is_token),
        ("Bearer «<s40>»",),
        ("a bearer instrument", "Bearer YOUR_TOKEN_HERE"),
    ),
    Rule(
        "Basic credentials",
        "Basic ",
        matches(r"Basic +([A-Za-z0-9+/]{6,}=*)", is_basic),
        ("Basic «<b22>==»",),
        ("Basic authentication", "Basic Concepts"),
    ),
    Rule(
        "cookies",
        r"""(?i:cookie)|-b ["'\\]|-b \w+=""",
        cookie_values,
        ("Cookie: a=«<h8>»; sid=«<s30>»", "set-cookie: s=«<a20>»; Path=/; HttpOnly"),
        ("cookie = jar.get(name)",),
    ),
    Rule(
        "JSON web token",
        "eyJ|eyA|ewo",
        matches(
            r"eyJ[\w-]{8,}=*(?:\.[\w+/-]*=*)*\.[\w+/-]+=*|eyJ(?:hbGci|0eXAi|raWQi)[\w-]*|e(?:yA|wo)[\w-]{12,}\.e[\w.-]{20,}"
        ),
        ("eyJ<s30>.eyJ<s80>.<s43>",),
    ),
    Rule(
        "password hash",
        r"\$(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt)\$|pbkdf2_sha",
        matches(r"(?:\$(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt)|pbkdf2_sha\d+)\$[\w./+$=,]{24,}"),
        ("$2b$12$<a53>",),
        ("echo $1$2",),
    ),
)

ADDRESSES = (
    Rule(
        "password in an address",
        rf""":{PATH}{PATH}[^\s/:"']*:""",
        matches(rf""":{PATH}{PATH}[^\s/:"'\[]*:({WITH_QUOTES}|[^\s"]+)@[\w\[$%{{/]""", is_url_password),
        ("postgres://app:«<p14>»@db:5432/shop", "redis://:«<a12>@x»@cache"),
        ("http://localhost:3000/@vite/client", "postgres://app:${PASSWORD}@db"),
    ),
    Rule(
        "password in an encoded address",
        "%3[Aa]%2[Ff]%2[Ff]",
        matches(r"(?i)%3A%2F%2F[\w.-]*%3A([\w.%!*~-]+)%40"),
        ("amqp%3A%2F%2Fapp%3A«<a12>»%40mq",),
    ),
    Rule(
        "token as an address's user",
        r"//[\w.%-]{16,}[:@]",
        matches(r"//([\w.%-]{16,})(?::[\w-]*)?@", is_token),
        ("https://«<h32>»@o1.ingest.sentry.io/42",),
        ("ssh://git@github.com/a/b",),
        wordless=True,
    ),
    Rule(
        "database login",
        r"@(?:tcp|unix)?\(|oracle:\w+:|sqlplus |:5432:",
        matches(
            r"\w:(\S+)@(?:(?:tcp|unix)\(|\([\w.:-]+\)/)|(?:oracle:\w+:|sqlplus (?:-\w )?)\w+/(\S+)@|"
            r":5432:[\w*-]+:[\w-]+:(\S+)",
            is_real,
        ),
        ("app:«<p12>»@tcp(db:3306)/shop", "jdbc:oracle:thin:hr/«<a10>»@db", "db:5432:shop:app:«<p12>»"),
    ),
    Rule(
        "query parameter",
        r"(?i:token|secret|key|sig|signature|sign|[?&;6]code|auth|ticket|credential|session|sid|pwd|appid)=[\w%]",
        matches(
            r"(?:[?&#]|&amp;|\\u0026)(?:[\w-]*(?i:token|secret|key|signature|credential|ticket)|"
            r"(?i:sig|sign|code|auth|session|sid|pwd|appid))=([\w.~%+/=:*!@$-]{6,})",
            is_token,
        ),
        ("/blob?sv=2024&sig=«<a40>%3D»&sp=r", "/robot/send?access_token=«<h64>»", "/webhook/send?key=«<uuid>»"),
        ("/list?sort_key=created_at", "/cb?code={code}"),
    ),
    Rule(
        "token in a path",
        r"infura|alchemy|quiknode|/(?:reset|verif|confirm|invit|magic|activat)|password/",
        matches(
            r"(?:(?:infura\.io|alchemy(?:api)?\.\w+)(?:/ws)?/v\d|quiknode\.pro|"
            r"/(?:reset|verify|confirm|invite|invitations?|magic|activate)(?:[_-]\w+)?|password)/([\w-]{20,})",
            lambda data, start, end: is_random(data[start:end], 0.45),
        ),
        ("https://mainnet.infura.io/v3/«<h32>»", "/reset-password/«<h40>»"),
        ("docs/reset/forgotten-password-flow",),
    ),
    Rule(
        "stream key",
        "rtmps?://",
        matches(r"rtmps?://[\w.:-]+/[\w-]+/([\w?=&%-]{12,})", is_token),
        ("rtmp://live.example.org/app/«live_<d8>_<a30>»",),
        ("rtmp://localhost/live/test",),
    ),
    Rule(
        "user and password in a variable",
        "(?:AUTH|LOGIN|CREDS)[=:]",
        matches(r"""(?:AUTH|LOGIN|CREDS)(?:=|: )(?:\\*["'])?[\w.@-]+[:/]([^\s/"'\\][^\s"'\\]{3,})""", is_real),
        ("NEO4J_AUTH=neo4j/«<w9>»",),
        ("SSO_AUTH=https://id.example.org", "BASIC_AUTH=admin:${PASSWORD}"),
    ),
    Rule(
        "webhook address",
        r"hooks?\\*[/.]|webhookb2|IncomingWebhook|ifttt|hc-ping|ftqq|day\.app|/deploy/prj_",
        matches(
            rf"(?:hooks\.slack\.com{PATH}[a-z]+|discord(?:app)?\.com{PATH}api{PATH}(?:v\d+{PATH})?webhooks|"
            rf"bot{PATH}(?:v2{PATH})?hook|office\.com{PATH}webhook(?:b2)?|zapier\.com{PATH}hooks{PATH}catch|"
            rf"with{PATH}key|hc-ping\.com|ftqq\.com|api\.day\.app|hook\.\w+\.make\.com|integrations/deploy)"
            rf"{PATH}((?:[\w@-]|{PATH}){{8,}})|"
            rf"(?:[/_]hooks?|webhooks?)/([a-z0-9]{{24,}}|[\w-]*\d[\w-]{{18,}}(?:/[\w-]{{16,}})?)",
            is_token,
        ),
        (
            "https://hooks.slack.com/services/«T<u10>/B<u10>/<a24>»",
            "https://discord.com/api/webhooks/«<d18>/<s68>»",
            "https://hook.eu1.make.com/«<l32>»",
            "https://open.feishu.cn/open-apis/bot/v2/hook/«<uuid>»",
            "https://corp.webhook.office.com/webhookb2/«<uuid>@<uuid>/IncomingWebhook/<h32>/<uuid>»",
        ),
        ("src/hooks/useAuthenticatedUser.ts",),
    ),
)

CREDENTIALS = (LABELLED, *HEADERS, *ADDRESSES)
