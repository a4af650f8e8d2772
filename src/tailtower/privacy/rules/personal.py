"""Rules made from this machine's names and the user's own settings."""

import getpass
import json
import os
import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote

from tailtower.privacy.names import words
from tailtower.privacy.rule import EDGE, SLASH, Rule, matches

# Names that are also words. They are hidden only where they are plainly a name, so `npm run dev` stays.
COMMON_NAMES = words(
    "admin administrator agent alpine app apps arch archlinux bill box build builder cloud code coder codespace "
    "computer data debian default demo deploy desktop dev developer docker fedora git grace grant guest home host "
    "hunter jenkins kali laptop linux local localhost mac machine main mark master node nobody office owner page "
    "postgres python root ruby runner rust sandbox server service staff system test tester testing ubuntu user users "
    "vagrant vscode web will windows work worker workspace"
)
CUE_LENGTH = 10
# A shorter secret would take ordinary words with it, and so spell itself out.
SHORTEST_SECRET = 4


def escaped(text: str) -> str:
    """A pattern for the UTF-8 bytes of `text`."""
    return "".join(f"\\x{byte:02x}" for byte in text.encode("utf-8", "surrogatepass"))


def spellings(text: str) -> list[str]:
    """As typed, in other letter case, in JSON once or twice, and in an address. The longest comes first."""
    cases = {text} if text.isascii() else {text, text.lower(), text.upper(), text.title()}
    once = {json.dumps(case, ensure_ascii=flag)[1:-1] for case in cases for flag in (True, False)}
    twice = {json.dumps(case, ensure_ascii=False)[1:-1] for case in once}
    encoded = quote(text, safe="", errors="surrogatepass")
    return sorted(cases | once | twice | {encoded, encoded.replace("%20", "+")}, key=len, reverse=True)


def any_of(texts: Iterable[str]) -> str:
    return "(?i:" + "|".join(map(escaped, texts)) + ")"


def exact_rules(texts: Iterable[str]) -> Iterator[Rule]:
    for text in {text.strip() for text in texts} - {""}:
        forms = spellings(text)
        yield Rule("exact text", any_of({form[:CUE_LENGTH] for form in forms}), matches(any_of(forms)))


def folder_rules(folders: Iterable[str]) -> Iterator[Rule]:
    """The folder and all below it, with any separator, and its last name where that stands for a project."""
    home = os.path.expanduser("~")
    for folder in filter(str.strip, folders):
        full = os.path.expanduser(folder.strip())
        forms = {full, "~" + full.removeprefix(home)} if full.startswith(home) else {full}
        paths = [[part for part in re.split(r"[/\\]+", form) if part] for form in forms]
        if not all(paths):
            continue
        last = spellings(paths[0][-1])
        plain = (f"(?:{SLASH})".join(any_of(spellings(part)) for part in path) for path in paths)
        dashed = any_of([re.sub(r"[^A-Za-z0-9]", "-", full.rstrip("/\\"))])
        below = rf"""(?:{SLASH}[^\s"'`<>|:,;)]*)?"""
        pattern = rf"{SLASH}?(?:{'|'.join(plain)}){below}|{dashed}[\w-]*|^{any_of(last)}$"
        cue = any_of({form[:CUE_LENGTH] for form in last}) + "|" + dashed
        yield Rule("private folder", cue, matches(pattern, ends_word))


def ends_word(data: bytes, start: int, end: int) -> bool:
    return not data[end : end + 1].isalnum()


def machine_names() -> tuple[set[str], set[str]]:
    users = {os.path.basename(os.path.expanduser("~"))}
    # A container's user may have no name.
    with suppress(OSError, KeyError):
        users.add(getpass.getuser())
    host = socket.gethostname()
    return users - {"", "~"}, {host, host.partition(".")[0]} - {"", "localhost"}


def machine_rules(users: set[str], hosts: set[str]) -> Iterator[Rule]:
    for name in users | hosts:
        forms = any_of([*spellings(name), re.sub(r"[._ ]", "-", name)])
        if len(name.encode()) > 3 and name.lower() not in COMMON_NAMES:
            pattern = rf"{EDGE if name[0].isascii() else ''}({forms})"
            yield Rule("this machine's name", forms, matches(pattern, ends_name))
        else:
            places = USER_PLACES if name in users else HOST_PLACES
            pattern = "|".join(place.replace("NAME", f"({forms})") for place in places)
            yield Rule("this machine's name", pattern, matches(pattern, ends_name))


def ends_name(data: bytes, start: int, end: int) -> bool:
    return not data[end : end + 1].islower()


USER_PLACES = (
    r"""(?:^|[\s"'(\[]|\\n|//)NAME@[A-Za-z][\w.-]*(?:[:\s\]]|$)""",
    r"[-r][-w][-xtT][.+@]? +\d+ +NAME +(?:NAME )?",
    r"(?:whoami\r?\n|chown (?:-R )?|(?:~|/media/|/var/mail/))NAME\b(?::NAME\b)?",
)
HOST_PLACES = (r"\w@NAME[:\s\]]", r"(?:hostname\r?\n|Linux |Darwin )NAME(?: \d|\r?\n|$)")
