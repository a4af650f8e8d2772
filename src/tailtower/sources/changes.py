"""Edits to files, as paths and unified hunks."""

import ntpath
import posixpath
import re
import shlex
from collections.abc import Iterable
from typing import Literal

from tailtower.model.events import Change

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_PLAIN_REMOVAL = re.compile(r"(?:rm|git rm|unlink|Remove-Item|del) ([^;&|<>*?$`~{}()\[\]\n]{1,2000})")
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


def from_replacements(path: str, pairs: Iterable[tuple[str, str]]) -> Change:
    return from_hunks(path, (line for old, new in pairs for line in _hunk(old, new)))


def from_content(path: str, content: str) -> Change:
    lines = _lines(content)
    return from_hunks(path, [f"@@ -0,0 +1,{len(lines)} @@", *(f"+{line}" for line in lines)], "create")


def removed_by(command: str, cwd: str | None) -> tuple[Change, ...]:
    """The files that a command deletes, where it does nothing else and names them plainly."""
    plain = _PLAIN_REMOVAL.fullmatch(command)
    if not plain or "--cached" in command or "-WhatIf" in command:
        return ()
    try:
        words = shlex.split(plain[1].replace("\\", "/") if _WINDOWS_PATH.match(cwd or "") else plain[1], comments=True)
    except ValueError:
        return ()
    return tuple(Change(absolute(word, cwd), "delete") for word in words if not word.startswith("-"))


def redirected_to(command: str, cwd: str | None) -> str | None:
    """The last file that a command sends its output to."""
    targets = ["".join(groups) for groups in _REDIRECT.findall(command)]
    files = [target for target in targets if not target.startswith(("/dev/", "-")) and target.lower() != "nul"]
    return absolute(files[-1], cwd) if files else None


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
