"""What tells who someone is, or ties a screen to an account."""

import re

from tailtower.privacy.looks import is_mixed, is_random, is_real
from tailtower.privacy.rule import EDGE, HEX, SLASH, Rule, lazy, matches, starts_word

FILE_ENDINGS = (b".png", b".jpg", b".svg", b".webp", b".gif", b".js", b".ts", b".css", b".service", b".patch", b".tgz")
USERINFO = lazy(rb"://[^\s/]*:[^\s/]*\Z")


def is_email(data: bytes, start: int, end: int) -> bool:
    address = data[start:end]
    if address.startswith(b"git@") or address.endswith(FILE_ENDINGS) or data.startswith(b"(", end):
        return False
    # A decorator after an escaped line break.
    if data.endswith(b"\\", 0, start) and address.startswith((b"n@", b"t@")):
        return False
    # The password in an address has its own rule, and the host after it is worth reading.
    return USERINFO.search(data[max(0, start - 80) : start]) is None


# Latin letters with accents, Greek and Cyrillic take two bytes. Chinese takes three, and may follow with no space.
LETTER = r"(?:[\w$~-]|[\xc3-\xdf][\x80-\xbf])"
NAME = rf"{LETTER}+(?:[.@']{LETTER}+)*"
WIDE_NAME = r"(?:[\xe3-\xed][\x80-\xbf]{2}){1,6}\w*"
NOBODY = (b"Public", b"Shared", b"Default", b"All Users", b"linuxbrew")
MOUNTED = lazy(
    rb"(?:/mnt/\w+|/cygdrive/\w|(?:(?<!\w)|\\n)/[a-z]|/var|/usr|/export|/data|/Data|"
    rb"/host\w*|(?<!\S)-[A-Za-z]|\s[ab]|localhost|//file|"
    rb"wsl[\w$.]*\\+[\w.-]+)\Z"
)
ROUTE = lazy(rb"""(?:(?:route|navigate|router\.\w+|app\.\w+)\(|href=|\bto=)\\*["']\Z""")
HOME_START = lazy(rb"(?:\\*/|\\+|%2[Ff]|%5[Cc])(?:home|[Uu]sers|USERS|Documents and Settings)(?:[\\/]+|%..)\Z")


def is_user_folder(data: bytes, start: int, end: int) -> bool:
    """Not `src/pages/home/index.tsx`, nor a site's `/home/about`."""
    if data[start:end] in NOBODY or not is_real(data, start, end):
        return False
    earliest = max(0, start - 40)
    home = HOME_START.search(data, earliest, start)
    if home is None:
        return True
    before = data[max(0, home.start() - 40) : home.start()]
    if before.endswith((b".", b"@", b"}")) or ROUTE.search(before):
        return False
    return starts_word(data, home.start()) or MOUNTED.search(before) is not None


def is_id(data: bytes, start: int, end: int) -> bool:
    body = re.split(rb"[_-]", data[start:end], maxsplit=1)[-1]
    return is_random(body, 0.45) and (is_mixed(body) or len(body) >= 20)


ID_PREFIX = "(?:srv|mcp)?toolu|tooluse|call|msg|req|resp|chatcmpl|cmpl|run|thread|asst|fc|rs|ses|sess|prt|gen|org|proj"
ID_NAME = r"(?i:(?:request|message|call|tool_?use|trace|correlation|session)[_ -]?id|cf-ray)"
SCENE_TAG = (
    r"(?:\d{3,4}p|[xXhH]\.?26[45]|Blu[Rr]ay|BDRip|DVDRip|WEB-?(?:DL|Rip)|HDTV|XviD|REPACK|PROPER|MULTi\d*|NSW|PS[345]|"
    r"(?:CUSA|PPSA)\d{5}|Incl\.Key\w+)"
)
SCENE_END = r"(?:\.part\d+)?\.(?:rar|r\d\d|zip|7z|iso|nfo|sfv|pkg|nsp|mkv|mp4|avi|torrent)"
BUILD_WORD = lazy(rb"-(?:SNAPSHOT|RELEASE|FINAL|BETA|ALPHA|LTS|RC|GA|SDK|DVD|AMD|ARM|X|README|FAQ|API)\d*\.")

IDENTITY = (
    Rule(
        "email address",
        r"[\w+-](?:@|%40)[\w-]+\.[\w.-]*[A-Za-z]",
        matches(
            r"(?:\\[nrt]|\\u[0-9a-fA-F]{4})?(\w(?:[\w.+-]|%2B|'[A-Za-z])*"
            r"(?:@|%40)(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})\b",
            is_email,
        ),
        ("<«kim.lee+ci@example.org»>", "发给«kim@example.cn»即可", r"to:\n«kim@example.org»"),
        ("@scope/package", "react@18.2.0", "git@github.com:a/b.git", "logo@2x.png", r"\n@functools.cache"),
        wordless=True,
    ),
    Rule(
        "user in a home path",
        r"(?:[/\\]|%2[Ff]|%5[Cc])(?:home|Users|Documents and Settings)[/\\%]|:[/\\]+(?:users|USERS)",
        matches(
            rf"(?:{SLASH}(?:Users|Documents and Settings)|:{SLASH}(?:users|USERS)){SLASH}"
            rf"({NAME}(?:(?: |%20)[A-Z]{LETTER}*\.?){{1,2}})[/\\\"]|"
            rf"(?:{SLASH}(?:home|Users|Documents and Settings)|:{SLASH}(?:users|USERS)){SLASH}({NAME}|{WIDE_NAME})",
            is_user_folder,
        ),
        (
            "/home/«kim»/src",
            "file:///Users/«kim.lee»/a",
            r"C:\\Users\\«Kim Lee»\\a",
            r"C:\Users\«张三»\a",
            "/mnt/c/Users/«kim»",
        ),
        ("src/pages/home/index.tsx", "/home/$USER/bin", r"C:\Users\Public", "GET /api/users/42"),
    ),
    Rule(
        "user in a dashed path",
        "-(?:home|Users)-",
        matches(
            r"(?:(?:^|[^\w-]|\\n|[A-Za-z]-|-mnt-[a-z])-(?:home|Users)|[/\\]--(?:home|Users)|-[A-Z]-Users)-([\w.]+)|"
            r"--(?:home|Users)-([\w.]+)-[\w.-]*--"
        ),
        ("projects/-Users-«kim»-shop", "--home-«kim»-work-shop--", "C--Users-«kim»-shop"),
        ("useradd --home-dir x", "my-home-page"),
    ),
    Rule(
        "user or host in a shell",
        r"\w:~|\w:/\w|\][$#] |[~\w] % |[ug]id=\d|(?:USER|NAME|USERDOMAIN)=|Host Name|Static hostname",
        matches(
            r"(?:\\n)?([a-z_][\w.-]*)@([A-Za-z][\w-]*)(?::[~/]\S*[$#]|:~| [~\w]\S*(?:\][$#]| % ))|"
            r"(?:[ug]id|groups)=\d{3,}\(([\w.-]+)\)|"
            r"(?:\b|\\n)(?:USER|SUDO_USER|LOGNAME|USERNAME|USERDOMAIN|COMPUTERNAME|HOSTNAME)=([\w.-]+)|"
            r"(?:Host Name[ .]*|Static hostname): +([\w.-]+)"
        ),
        ("«kim»@«attic»:~/shop$ ls", "uid=1000(«kim»)", "COMPUTERNAME=«ATTIC»"),
        ("DB_USER=app", "USER=$(whoami)"),
    ),
    Rule(
        "Windows SID",
        "S-1-",
        matches(r"S-1-(?:5-21|12-1|5-80|15-2)(?:-\d+){3,}"),
        ("«S-1-5-21-<d10>-<d10>-<d9>-1001»",),
        ("S-1-5-18",),
    ),
    Rule(
        "UUID",
        rf"-{HEX}{{4}}-{HEX}{{4}}-{HEX}{{4}}-",
        matches(rf"{HEX}{{8}}(?:-{HEX}{{4}}){{3}}-{HEX}{{12}}"),
        ("session-«<uuid>».jsonl",),
        wordless=True,
    ),
    Rule(
        "call, message or request id",
        r"[a-z][_-](?:[a-z]*[A-Z\d][A-Za-z\d]{7}|[a-z]+\d|\d\d_)",
        matches(rf"{EDGE}((?:{ID_PREFIX})[_-](?:[a-z0-9]{{2,10}}[_-])?[A-Za-z0-9]{{8}}[\w-]*)", is_id),
        ("toolu_01<a22>", "call_00_<a24>", "chatcmpl-<a29>", "req_<h32>"),
        ("call_function_with_args", "msg_type", "run_2to3_conversion"),
        wordless=True,
    ),
    Rule(
        "labelled id",
        rf"{ID_NAME}|pwsh-|agentId",
        matches(
            rf"""(?:{ID_NAME}|agentId)(?:\\*["'])?[:= ] ?(?:\\*["'])?([\w+/=:-]{{8,}})|\b(pwsh-[\w-]*\d[\w-]*)""",
            lambda data, start, end: data.startswith(b"pwsh-", start) or is_random(data[start:end], 0.45),
        ),
        ("x-request-id: «<h24>»", "job «pwsh-12»"),
        ("request_id = make_request_id()",),
    ),
    Rule(
        "release name",
        r"\d0p[._-]|26[45][._-]|[._](?:Blu|[BD]V?DRip|WEB|HDTV|Xvi|REPACK|PROPER|MULTi|NSW|PS\d|CUSA|PPSA|Incl\.)|"
        r"\.(?:rar|r\d\d|zip|7z|iso|nfo|sfv|pkg|nsp|mkv|mp4|avi|torrent)",
        matches(
            rf"\w[\w.()'-]*[._]{SCENE_TAG}(?:[._-][\w.-]*)?-[A-Za-z0-9]{{2,}}(?:{SCENE_END})?|"
            rf"\b[A-Z0-9]\w*(?:[._][\w()']+)+-[A-Z][A-Za-z0-9]*[A-Z][A-Za-z0-9]*{SCENE_END}",
            lambda data, start, end: BUILD_WORD.search(data, start, end) is None,
        ),
        ("«Some.Film.2019.1080p.BluRay.x264-GROUP.mkv»", "dl/«Some.Game.v1.2-TEAM.part01.rar»"),
        ("node-v22.1.0-linux-x64.zip", "App.Core.1.0-SNAPSHOT.zip"),
    ),
)
