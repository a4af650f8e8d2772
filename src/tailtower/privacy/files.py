"""Files that hold nothing but secrets, and the ways in which their contents turn up in other text."""

import re
from collections.abc import Iterator

from tailtower.privacy.rule import Span, compiled, lazy, matches

FILE_NAME = (
    r"(?i:\.env(?:[._-][\w-]+)*|[\w.-]+\.env|\.envrc|\.dev\.vars|[\w.*-]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore)|"
    r"id_(?:rsa|dsa|ecdsa|ed25519|\*)[\w-]*(?:\.bak|\.old)?|\.ssh[/\\]+id_[\w-]+|ssh_host_\w+_key|[._]netrc|\.pgpass|\.npmrc|\.pypirc|\.htpasswd|"
    r"\.git-credentials|\.my\.cnf|\.s3cfg|\.vault-token|\.?credentials(?:\.(?:json|toml|ya?ml|csv))|"
    r"secrets?\.(?:json|toml|ya?ml)|[\w.-]+\.tfvars|service[_-]?account[\w-]*\.json|client_secret[\w.-]*\.json|"
    r"\.aws[/\\]+credentials|\.kube[/\\]+config|kubeconfig|\.docker[/\\]+config\.json|gh[/\\]+hosts\.yml|"
    r"\.codex[/\\]+auth\.json|oauth_creds\.json|etc/shadow|run/secrets/[\w.-]+|tailtower[/\\]+read-token)"
)
FILE_CUE = (
    r"(?i:\.(?:env|dev\.vars|pem|key|p8|ppk|pgpass|npmrc|pypirc|htpasswd|my\.cnf|s3cfg|tfvars|kube|docker|vault-token)|"
    r"id_(?:rsa|dsa|ecdsa|ed25519)|netrc|credentials|secrets?[./]|etc/shadow|kubeconfig|service.?account|hosts\.yml)"
)
PATH = rf"""(?:[^\s"'`<>|;&=:]*[/\\])?{FILE_NAME}"""
EXAMPLE = lazy(rb"(?i)\.env[._-](?:example|sample|template|dist|defaults|schema)\b|(?:process|meta)\.env")
HARMLESS = lazy(rb"(?i)[._-](?:example|sample|template|dist|defaults|schema|[jt]s|py|md)\b|(?:process|meta)\.env")
READERS = (
    r"(?i:cat|bat|batcat|tac|nl|head|tail|less|more|type|get-content|gc|cut|sort|uniq|tr|strings|xxd|od|hexdump|"
    r"base64|diff|tee|column|paste|sops|openssl (?:rsa|ec|pkey|pkcs\d+)|git (?:show|blame|log))"
)
# Their first argument is a pattern or a script, and `item.key` there is no file.
FILTERS = r"(?i:[ef]?grep|rg|ag|findstr|select-string|sed|g?awk|jq|yq)"
WORD = r"""(?:'[^']*'|"[^"]*"|2>&?|[^\s|;&>'"])+"""
READS = (
    rf"""\b(?:(?:{READERS}|{FILTERS}(?: -\S+)* (?:'[^']*'|"[^"]*"|[^\s|;&'"-])(?:{WORD})?)(?: +{WORD})*? +"""
    rf"""(?:< ?|\S*[:=])?|open\(|readFileSync\(|Path\()["']?({PATH})(?:$|[\s"'|;&)*])"""
)

NEXT_LINE = lazy(rb"(?:\r?\n|(?:\\{1,8}r)?\\{1,8}n)")
REAL_LINE = lazy(rb"\r?\n([^\r\n]*+)")
ESCAPED_LINE = lazy(rb'(?:\\{1,8}r)?\\{1,8}n((?:[^\r\n\\"]+|\\{1,8}+[^rn\r\n])*)')
SETTING = lazy(
    rb"""(?:\+| *+\d++\t)?\s*+(?:$|[#;\[\]{}]|-----|(?:export )?["']?[\w./:@-]++["']? ?[=:]|"""
    rb"""\S++$|machine |login |password )"""
)
PROMPT = lazy(rb"[$%>] |```|\S+@\S+[$#] |PS \S+> ")


def is_secret_file(path: str) -> bool:
    data = path[-300:].encode("ascii", "replace")
    found = compiled(rf"(?:^|[/\\]){FILE_NAME}$").search(data)
    return found is not None and is_private(data, *found.span())


def is_private(data: bytes, start: int, end: int) -> bool:
    name = data[max(start, end - 300) : end].replace(b"\\", b"/").rpartition(b"/")[2]
    return HARMLESS.search(name) is None


def reads_secret_file(command: bytes) -> bool:
    # With the examples out of the way, so that one of them cannot stand in for a real file after it.
    return compiled(READS).search(EXAMPLE.sub(b"_ ", command)) is not None


def quoted_contents(data: bytes) -> Iterator[Span]:
    """In a diff, after `cat` or a heading, in a here-document, in an `echo`, and in the hits of a search."""
    position = 0
    for start, end in matches(rf"""(?:^|[\s"'`/\\=>]|\\n)({FILE_NAME})\b""", is_private)(data):
        if start < position:
            continue
        before = NEXT_LINE.split(data[max(0, start - 300) : start])[-1]
        after = NEXT_LINE.split(data[end : end + 300], maxsplit=1)[0]
        for span in contents_around(data, before, start, end, after):
            yield span
            position = max(position, span[1])


def contents_around(data: bytes, before: bytes, start: int, end: int, after: bytes) -> Iterator[Span]:
    line_end = end + len(after)
    if after[:1] in (b".", b"/", b"("):
        return
    if re.search(rb'(?:^|")(?:\+\+\+|---|\*\*\* \w+ File:) \S*$', before):
        yield from hunks(data, line_end)
    elif mark := re.search(rb"""<<-? ?\\?["']?(\w+)""", before + after):
        if re.search(rb"(?:>|tee (?:-a )?) ?\S*$", before):
            yield from lines_until(data, line_end, re.compile(rb"\s*%s\s*$" % mark[1]))
    elif echo := re.search(rb"(?:echo|printf) (?:-\w )?(.+?) ?(?:>>?|\| ?tee(?: -a)?) ?\S*$", before):
        yield start - len(before) + echo.start(1), start - len(before) + echo.end(1)
    elif after.startswith(b" <=="):
        yield from lines_until(data, line_end, re.compile(rb"==> |\$ "))
    elif re.search(rb"(?:^|[$#%>] |\")(?:sudo )?(?:cat|bat|head|tail|type|less|more|Get-Content) [^|;&>]*$", before):
        for first, last in lines_until(data, line_end, PROMPT):
            if not SETTING.match(data[first:last]):
                break
            yield first, last
    elif (hit := re.match(rb":\d+:(?!\d+:)|-\d+-|:(?=[A-Za-z_#/][^\s=]*+ ?=)", after)) and b" " not in before.lstrip():
        line = re.compile(rb"[^\r\n]*+").match(data, end + hit.end())
        assert line
        yield line.span()
    elif field := re.match(rb'(\\*)", ?\\*"(?:content|contents|text|new_string|old_string)\\*": ?\\*"', after):
        close = re.compile(rb'(?<!\\)%s"|\Z' % re.escape(field[1])).search(data, end + field.end())
        assert close
        yield end + field.end(), close.start()


def following_lines(data: bytes, position: int) -> Iterator[Span]:
    pattern = ESCAPED_LINE if data.startswith(b"\\", position) else REAL_LINE
    while line := pattern.match(data, position):
        yield line.span(1)
        position = line.end()


def lines_until(data: bytes, position: int, stop: re.Pattern[bytes]) -> Iterator[Span]:
    for start, end in following_lines(data, position):
        if stop.match(data[start : min(end, start + 200)]):
            return
        yield start, end


def hunks(data: bytes, position: int) -> Iterator[Span]:
    for index, (start, end) in enumerate(following_lines(data, position)):
        if index == 0 and data.startswith(b"+++ ", start):
            continue
        if data.startswith(b"--- ", start) or (start < end and data[start] not in b"+- @\\"):
            return
        yield changed_text(data, start, end)


HUNK_MARK = lazy(rb"@@(?: [-+,\d ]{1,60}@@)?|[+ -]|")


def changed_text(data: bytes, start: int, end: int) -> Span:
    mark = HUNK_MARK.match(data, start, end)
    assert mark
    return mark.end(), end


def diff_contents(data: bytes) -> Iterator[Span]:
    """For a diff known to be of a secret file: all but its signs and line numbers."""
    return (changed_text(data, *line.span()) for line in re.finditer(rb"[^\n]+", data))


MANIFEST_DATA = lazy(rb"^([ +]{0,40})(?:data|stringData):\r?\n((?:\1 [^\n]*+\n?)+)", re.MULTILINE)


def manifest_values(data: bytes) -> Iterator[Span]:
    """The values of a Kubernetes Secret. A ConfigMap has the same `data`, and may be in the same file."""
    position = 0
    for document in data.split(b"\n---"):
        if b"kind: Secret" in document:
            for block in MANIFEST_DATA.finditer(document):
                for line in re.finditer(rb"(?m)^[ +]*+(?:[\w.-]++: )?(.+)", block[2]):
                    yield position + block.start(2) + line.start(1), position + block.start(2) + line.end(1)
        position += len(document) + 4
