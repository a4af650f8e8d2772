"""Codex CLI."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailtower.model.evidence import Facts, Notes, Signal
from tailtower.sources.source import Found, Log, Source

if TYPE_CHECKING:
    from tailtower.sources.codex.signals import Watch
    from tailtower.sources.codex.titles import Titles
    from tailtower.sources.decoder import Decoder

LOCKS = "thread-writer-locks"
_LOG_NAME = r"rollout-[\d-]{10}T[\d-]{8}-([\w-]+)\.jsonl(\.zst)?"


class CodexSource(Source):
    name = "codex"
    label = "Codex"
    version = 4
    log_folders = ("sessions", "archived_sessions")
    log_patterns = ("*/*/*/rollout-*.jsonl*", "rollout-*.jsonl*")

    def default_roots(self) -> list[Path]:
        home = self.surroundings.folder("CODEX_HOME", self.surroundings.home / ".codex")
        return [home / name for name in self.log_folders]

    def identify(self, found: Found) -> Log | None:
        name = re.fullmatch(_LOG_NAME, found.names[-1])
        if name is None:
            return None
        # A dated file beats an archived one, and a plain one its compressed copy, which may be half written.
        rank = 2 * (len(found.names) > 1) + (not name[2])
        return Log(self.name, name[1], found.path, "zstd" if name[2] else "lines", rank=rank)

    def decoder(self) -> type["Decoder[Any]"]:
        from tailtower.sources.codex.decoder import CodexDecoder

        return CodexDecoder

    def signal_folders(self, roots: Sequence[Path]) -> list[Path]:
        return [home / LOCKS for home in dict.fromkeys(root.parent for root in roots)]

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        return self._watch.read(_by_home(roots, logs)) if logs else {}

    def notes(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Notes]:
        notes: dict[str, Notes] = {}
        for home, its_logs in _by_home(roots, logs).items():
            titles = self._titles.of(home)
            notes |= {log.native_id: Notes(titles[log.native_id]) for log in its_logs if log.native_id in titles}
        return notes

    def forget(self, native_id: str) -> None:
        self._watch.forget(native_id)

    @cached_property
    def _titles(self) -> "Titles":
        from tailtower.sources.codex.titles import Titles

        return Titles()

    @cached_property
    def _watch(self) -> "Watch":
        from tailtower.sources.codex.signals import Watch

        return Watch(self._titles)


def _by_home(roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[Path, dict[Log, Facts]]:
    """Each Codex home has its own titles, locks and daemon."""
    homes: dict[Path, dict[Log, Facts]] = {}
    for root in roots if logs else ():
        prefix = f"{root}{os.sep}"
        if inside := {log: facts for log, facts in logs.items() if log.path.startswith(prefix)}:
            homes.setdefault(root.parent, {}).update(inside)
    return homes
