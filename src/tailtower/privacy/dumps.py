"""Environment dumps, which keep their names and lose their values."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tailtower.privacy.rule import Span, lazy

SHELL_NAMES = (
    "PATH|Path|HOME|SHELL|PWD|OLDPWD|USER|LOGNAME|LANG|TERM|SHLVL|HOSTNAME|TMPDIR|EDITOR|DISPLAY|LS_COLORS|BASH|"
    "BASH_VERSION|SSH_AUTH_SOCK|XDG_RUNTIME_DIR|ALLUSERSPROFILE|APPDATA|COMPUTERNAME|ComSpec|HOMEDRIVE|HOMEPATH|"
    "LOCALAPPDATA|OS|PATHEXT|SystemRoot|TEMP|USERNAME|USERPROFILE|windir"
)
SHELL_NAME = lazy(SHELL_NAMES.encode())
# A command that lists the environment, and is not `env A=1 make` or `set -e`.
LISTING = (
    r"(?:(?:/usr/bin/)?env(?: -0)?|printenv(?: \w+)*|set|export(?: -p)?|(?:declare|typeset) -[xp]+|"
    r"(?i:(?:get-childitem|get-item|gci|dir|ls) (?:-path )?env:[\w*\\]*)|\S+ /proc/\w+/environ)"
)
CUE = (
    r"""(?:PATH|HOME|SHELL|PWD|USER|LANG|TERM|SHLVL|NAME|DATA|TEMP|PROFILE|Path)=|"""
    r"""PATH\\?["']?: |  ----- *[\r\n\\]|declare -|"""
    r"""(?:[$#%>] |["\n]|\\n|^)(?:env|set|export)(?: \|| -[p0]|[|\r\n]|\\[rn]|\\?", ?\\?"out)|"""
    r"""printenv|[ /][Ee]nv[:\n]|/environ"""
)

NAME = rb"[A-Za-z_][\w.]{0,80}+(?:\(x86\))?"
ENTRY = lazy(
    rb"""(?:^|(?P<escaped>\\n|")|\0)[ \t+>]{0,40}+(?:\d{1,6}(?:\t|\xe2\x86\x92))?"""
    rb"(?P<declared>(?:declare|typeset) -[\w-]{1,4} )?(?:export )?(?P<name>%s)="
    # After a log's time, or any other lead.
    rb"|(?<=[ \t>`\x80-\xbf])(?P<late>[A-Z][A-Z\d_]{0,80}+)=" % NAME,
    re.MULTILINE,
)
VALUE = lazy(rb"(?:[^\r\n\0\\]+|\\(?!n(?:declare -x |export )?%s=))*" % NAME)
VALUE_IN_JSON = lazy(rb'(?:[^\r\n\\"]+|\\\\(?!n%s=|\\*")|\\{1,7}"(?![,}])|\\[^rn\\])*' % NAME)
COMMAND_BEFORE = lazy(
    rb"""(?:^|[$#%%>] |"|\\n|(?:sudo|--|exec(?: -\S+)* \S+|ssh \S+) )%s(?! \Z)(?: *\|(?:[^\n"\\]|\\{1,8}[0n]')*)?"""
    rb"""(?:[\s+\d]|\\{1,8}+[rn])*(?:\\*", ?\\*"\w+\\*": ?)?\\*\Z""" % LISTING.encode(),
    re.MULTILINE,
)
TABLE = lazy(rb"Name +Value *(?:\r?\n|\\r\\n|\\n)[+\d \t]{0,12}---- +----- *")
ROW = lazy(rb"(?:\r?\n|\\r\\n|\\n)(?:\+| {0,8}\d{1,6}\t)?(%s)? ++((?:[^\r\n\\]+|\\(?!r\\n|n%s  ))+)" % (NAME, NAME))
PAIR = lazy(rb"""(?<![\w.])(%s)\\?["']?: \\?(?:'([^'\n]*+)'|"((?:[^"\\\n]++|\\[^"])*)\\?")""" % NAME)
# The most that a value of several lines may put between two entries of one dump.
GAP = 400
SHORTEST_SPLIT_DUMP = 8
# The most that may stand before an entry on its line.
LEAD = 80


class Entry(NamedTuple):
    start: int
    name: bytes
    value: Span
    declared: bool = False


def dump_values(data: bytes) -> Iterator[Span]:
    for run in runs(assignments(data), data):
        dump = run if is_dump(data, run, least=3) else after_command(data, run)
        yield from (entry.value for entry in dump)
        yield from continuations(data, dump)
        yield from (entry.value for entry in run if entry.declared)
    for table in TABLE.finditer(data):
        rows = table_rows(data, table.end())
        if any(SHELL_NAME.fullmatch(row.name) for row in rows) or follows_command(data, table.start()):
            yield from (row.value for row in rows)
    if b"PATH" in data or b"Path" in data:
        pairs = (Entry(pair.start(), pair[1], pair.span(pair.lastindex or 0)) for pair in PAIR.finditer(data))
        for run in runs(pairs, data):
            if is_dump(data, run, least=4):
                yield from (entry.value for entry in run)


def assignments(data: bytes) -> Iterator[Entry]:
    position = 0
    while entry := ENTRY.search(data, position):
        value = (VALUE_IN_JSON if entry["escaped"] else VALUE).match(data, entry.end())
        assert value
        position = value.end()
        yield Entry(entry.start(), entry["name"] or entry["late"], value.span(), b"x" in (entry["declared"] or b""))


def table_rows(data: bytes, position: int) -> list[Entry]:
    rows = []
    while (row := ROW.match(data, position)) and not TABLE.search(data, position, row.end() + 80):
        rows.append(Entry(position, row[1] or b"", row.span(2)))
        position = row.end()
    return rows


def runs(entries: Iterator[Entry], data: bytes) -> list[list[Entry]]:
    """Entries on neighbouring lines. Other lines between two solid runs are taken for a value of several lines."""
    solid: list[list[Entry]] = []
    for entry in entries:
        if solid and entry.start - solid[-1][-1].value[1] <= LEAD and lines_before(data, solid[-1][-1], entry) <= 1:
            solid[-1].append(entry)
        else:
            solid.append([entry])
    joined = solid[:1]
    for run in solid[1:]:
        last = joined[-1][-1]
        is_near = run[0].start - last.value[1] <= GAP and data.find(b"\n$ ", last.value[1], run[0].start) < 0
        goes_on = last.name.isupper() and run[0].name.isupper() and len(run) + len(joined[-1]) >= SHORTEST_SPLIT_DUMP
        if is_near and goes_on and len(run) > 1:
            joined[-1] += run
        else:
            joined.append(run)
    return joined


def lines_before(data: bytes, earlier: Entry, entry: Entry) -> int:
    return data.count(b"\n", earlier.value[1], entry.start)


def is_dump(data: bytes, run: list[Entry], least: int) -> bool:
    # A script sets these too, but from other variables.
    known = {entry.name for entry in run if SHELL_NAME.fullmatch(entry.name) and data.find(b"$", *entry.value) < 0}
    return (len(known) >= least - 1 and len(run) >= least) or follows_command(data, run[0].start)


def after_command(data: bytes, run: list[Entry]) -> list[Entry]:
    """Within JSON, the command can stand between two entries of one run."""
    for number, (earlier, entry) in enumerate(pairwise(run), 1):
        if entry.start - earlier.value[1] >= len("env") and follows_command(data, entry.start):
            return run[number:]
    return []


def follows_command(data: bytes, position: int) -> bool:
    return COMMAND_BEFORE.search(data, max(0, position - 120), position) is not None


def continuations(data: bytes, run: list[Entry]) -> Iterator[Span]:
    for entry, following in pairwise(run):
        if lines_before(data, entry, following) > 1:
            yield entry.value[1], following.start


LISTED = lazy(rb"^(?:Name +Value *|-+ +-+ *|(?:(?:declare|typeset) -\S+ |export )?%s(?:=|  +))?(.*)" % NAME, re.M)


def listed_values(data: bytes) -> Iterator[Span]:
    """For the output of a command known to list the environment: all but the names."""
    return (line.span(1) for line in LISTED.finditer(data) if not line[0].startswith(b"Name ") or line[1].strip())
