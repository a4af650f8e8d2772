"""Qwen Code's registry of running sessions, `sessions/<pid>.json`."""

import contextlib
import os
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated

import msgspec

from tailtower.model.events import Tier
from tailtower.model.evidence import Facts, Signal
from tailtower.model.session import Permission
from tailtower.processes import births
from tailtower.sources.launch import approval_mode, serves_editor
from tailtower.sources.parsing import Milliseconds, parse
from tailtower.sources.processes import command_of, living_since
from tailtower.sources.side_files import Reread, listing
from tailtower.sources.source import Log
from tailtower.sources.titles import Status, Titles

TIERS: dict[str, Tier] = {"default": "asks", "auto-edit": "edits", "auto": "reviewer", "plan": "plan", "yolo": "bypass"}

_NAME = r"\d+(?:-[0-9a-f]{8})?\.json"
_MARKS: dict[str, Status] = {"✳": "waiting", "◐": "busy"}


class Entry(msgspec.Struct, rename="camel", frozen=True):
    """The file also holds `ipcToken`, a secret. It has no field here, so it is never decoded or kept."""

    pid: Annotated[int, msgspec.Meta(gt=0, lt=2**31)]
    session_id: str
    started_at: Milliseconds = 0
    proc_start: str | None = None
    pid_ns: int | None = None
    cwd: str = ""
    kind: str = "tui"


class Registry:
    def __init__(self) -> None:
        self.starting_modes: dict[str, Permission | None] = {}
        self.pids: set[int] = set()
        self._files = Reread(lambda data: parse(_entry_decoder(), data))
        self._titles = Titles(_status_of)

    def signals(self, folders: Iterable[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        homes = {file.path: folder.parent for folder in folders for file in listing(folder) if _is_entry(file)}
        self._files.keep_only(homes)
        asked = {log.native_id: facts for log, facts in logs.items()} if homes else {}
        signals: dict[str, Signal] = {}
        entries = [(entry, home) for path, home in homes.items() if (entry := self._files.get(path))]
        self.pids = {entry.pid for entry, _ in entries}
        for entry, home in entries:
            if entry.session_id not in asked or (alive := _lives(entry)) is None:
                continue
            signal = Signal(via="status file", alive=alive, pid=entry.pid, started=entry.started_at / 1000 or None)
            if alive:
                self.starting_modes[entry.session_id] = _starting_mode(entry, home)
                on_screen = entry.kind == "tui"
                signals[entry.session_id] = (
                    self._titles.add_to(signal, asked[entry.session_id]) if on_screen else signal
                )
            else:  # A killed process leaves its file, and another may have resumed the session.
                signals.setdefault(entry.session_id, signal)
        return signals


@cache
def _entry_decoder() -> msgspec.json.Decoder[Entry]:
    return msgspec.json.Decoder(Entry)


def _is_entry(file: os.DirEntry[str]) -> bool:
    return bool(re.fullmatch(_NAME, file.name)) and not file.is_symlink()


def _status_of(title: str, facts: Facts) -> Status | None:
    return _MARKS.get(title[:1]) or ("idle" if title.startswith("Qwen - ") or title == facts.title else None)


def _lives(entry: Entry) -> bool | None:
    """None for a process of another machine, boot or namespace."""
    if entry.proc_start or sys.platform == "linux":
        boot, _, ticks = (entry.proc_start or "").rpartition(":")
        return births.start_ticks(entry.pid) == ticks if (boot, entry.pid_ns) == _here() else None
    return living_since(entry.pid, entry.started_at / 1000) is not None


@cache
def _here() -> tuple[str, int] | None:
    with contextlib.suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text("ascii").strip(), os.stat("/proc/self/ns/pid").st_ino
    return None


@lru_cache(256)
def _starting_mode(entry: Entry, home: Path) -> Permission | None:
    started = entry.started_at / 1000
    if not (command := command_of(entry.pid, started)):
        return None
    if (named := approval_mode(command, started, TIERS)) or serves_editor(command) or entry.kind != "tui":
        return named
    # With no flag it starts in `auto`, unless settings choose. Which of them apply depends on trust that is not seen.
    settings = (home, Path(entry.cwd, ".qwen"), Path("/etc/qwen-code"))
    chosen = any(Reread(lambda data: b"approvalMode" in data).get(folder / "settings.json") for folder in settings)
    return None if chosen else Permission("auto", TIERS["auto"], started, "command line")
