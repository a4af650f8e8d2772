"""Edits to files, as paths and unified hunks."""

import ntpath
import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal

from tailtower.model.events import Change

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_PLAIN_REMOVAL = re.compile(r"(rm|git rm|unlink|Remove-Item|del) ([^;&|<>*?$`~{}()\[\]\n]{1,2000})")
# With one of these, the files that are named may stay.
_SPARING = frozenset(("--cached", "--dry-run", "-n", "-whatif", "-include", "-exclude", "-filter"))
_TAKES_A_WORD = ("-erroraction", "-ea")
_DEL_SWITCHES = re.compile(r"(?:/[a-z](?::[\w-]+)?)+", re.IGNORECASE)
_REDIRECT = re.compile(
    r"""(?:(?<![02-9=<>-])>>?|\btee(?: -a)? |\b(?:Tee-Object|Out-File)(?: -FilePath)? ) *"""
    r"""(?:"([^"$]+)"|'([^']+)'|([^\s"'&|;<>$()]+)(?![^\s&|;)]))"""
)


def absolute(path: str, cwd: str | None) -> str:
    """By the rules of the system that wrote the log, which need not be this one."""
    rules = ntpath if _WINDOWS_PATH.match(cwd or path) else posixpath
    joined: str = rules.normpath(rules.join(cwd or "", path))
    return joined


def from_hunks(path: str, lines: Iterable[str], op: Literal["edit", "create", "delete"] = "edit") -> Change:
    diff = "\n".join(lines)
    return Change(path, op, diff, added=diff.count("\n+"), removed=diff.count("\n-"))


def hunks_in(diff: str) -> list[str]:
    """For `from_hunks`: a unified diff without the lines that name its file. Empty if it has no hunk."""
    _, found, rest = diff.partition("\n@@")
    return [f"@@{rest}".removesuffix("\n")] if found else []


def from_replacements(path: str, pairs: Iterable[tuple[str, str]]) -> Change:
    return from_hunks(path, (line for old, new in pairs for line in _hunk(old, new)))


def from_content(path: str, content: str) -> Change:
    lines = _lines(content)
    return from_hunks(path, [f"@@ -0,0 +1,{len(lines)} @@", *(f"+{line}" for line in lines)], "create")


def removed_by(command: str, cwd: str | None) -> tuple[Change, ...]:
    """The files that a command deletes, where it does nothing else and names them plainly."""
    plain = _PLAIN_REMOVAL.fullmatch(command)
    if not plain:
        return ()
    program, arguments = plain.groups()
    on_windows = _WINDOWS_PATH.match(cwd or "")
    if "," in arguments and (on_windows or program == "Remove-Item"):  # A list, unless it is quoted.
        return ()
    try:
        words = shlex.split(arguments.replace("\\", "/") if on_windows else arguments, comments=True)
    except ValueError:
        return ()
    if any(word.lower().partition(":")[0] in _SPARING for word in words):
        return ()
    return tuple(Change(absolute(path, cwd), "delete") for path in _operands(program, words))


def redirected_to(command: str, cwd: str | None) -> str | None:
    """The last file that a command sends its output to."""
    targets = ["".join(groups) for groups in _REDIRECT.findall(command)]
    files = [target for target in targets if not target.startswith(("/dev/", "-")) and target.lower() != "nul"]
    return absolute(files[-1], cwd) if files else None


def _operands(program: str, words: list[str]) -> Iterator[str]:
    for before, word in pairwise([program, *words]):
        is_switch = word.startswith("-") or (program == "del" and _DEL_SWITCHES.fullmatch(word))
        if not is_switch and before.lower() not in _TAKES_A_WORD:
            yield word


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _hunk(old_text: str, new_text: str) -> list[str]:
    # Only the shared first and last lines are matched up: a true diff can take quadratic time.
    old, new = _lines(old_text), _lines(new_text)
    shortest = min(len(old), len(new))
    head = next((index for index in range(shortest) if old[index] != new[index]), shortest)
    tail = next((index for index in range(shortest - head) if old[~index] != new[~index]), shortest - head)
    return [
        "@@",
        *[f" {line}" for line in old[:head]],
        *[f"-{line}" for line in old[head : len(old) - tail]],
        *[f"+{line}" for line in new[head : len(new) - tail]],
        *[f" {line}" for line in old[len(old) - tail :]],
    ]
