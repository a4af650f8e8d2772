"""Qoder's CLI and IDE, and the QoderWork and QwenWork apps."""

import os
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailtower.model.evidence import Facts, Signal
from tailtower.sources.source import Found, Log, Source, Surroundings

if TYPE_CHECKING:
    from tailtower.sources.decoder import Decoder
    from tailtower.sources.qoder.runs import Runs

SUBAGENT_PREFIX = "agent-"
CLI, CHINA, IDE, QODER_WORK, QWEN_WORK = "Qoder", "Qoder CN", "Qoder IDE", "QoderWork", "QwenWork"
_APP_FOLDERS = {".qoderwork": QODER_WORK, ".qoderworkcn": QODER_WORK, ".qwenworkcn": QWEN_WORK}
_LABELS = {".qoder-cn": CHINA, **_APP_FOLDERS}
_IDE_CACHE = "SharedClientCache"


class QoderSource(Source):
    name = "qoder"
    label = CLI
    version = 4
    log_folders = ("projects",)
    log_patterns = ("*.jsonl", "*/*.jsonl", "*/transcript/*.jsonl", "*/*/subagents/agent-*.jsonl")
    logs_usage = False

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings)
        self._china = os.path.realpath(self._cli_folder("QODERCN", ".qoder-cn") / "projects")

    def default_roots(self) -> list[Path]:
        homes = [
            self._cli_folder("QODER", ".qoder"),
            self._cli_folder("QODERCN", ".qoder-cn"),
            *(self.surroundings.home / name for name in _APP_FOLDERS),
            self._app_data() / "Qoder" / _IDE_CACHE / "cli",
        ]
        return [home / "projects" for home in homes]

    def identify(self, found: Found) -> Log:
        from tailtower.sources.transcript.subagents import meta_path

        path, names = found.path, found.names
        stem, label = names[-1].removesuffix(".jsonl"), self._product(found)
        parent = names[1] if len(names) == 4 else None
        companions = (path.removesuffix(".jsonl") + "-session.json",) if label == IDE else ()
        is_app = label not in (CLI, CHINA)
        return Log(
            self.name,
            stem,
            path,
            parent=parent,
            companions=(meta_path(path),) if parent else companions,
            label=label,
            watch_only=is_app,
            quiet=is_app,
        )

    def decoder(self) -> type["Decoder[Any]"]:
        from tailtower.sources.qoder.decoder import QoderDecoder

        return QoderDecoder

    def read_companion(self, path: str, data: bytes, facts: Facts) -> None:
        from tailtower.sources.qoder.records import read_task
        from tailtower.sources.transcript.subagents import read_meta

        if path.endswith("-session.json"):
            read_task(data, facts)
        else:
            read_meta(data, facts, SUBAGENT_PREFIX)

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        return self._runs.signals(logs) if logs else {}

    def forget(self, native_id: str) -> None:
        self._runs.forget(native_id)

    @cached_property
    def _runs(self) -> "Runs":
        from tailtower.sources.qoder.runs import Runs

        return Runs()

    def _product(self, found: Found) -> str:
        root = found.path.rsplit(os.sep, len(found.names))[0]
        above = root.split(os.sep)[-3:-1]
        if _IDE_CACHE in above or "transcript" in found.names[1:-1] or ".session.execution" in found.path:
            return IDE
        return CHINA if root == self._china else _LABELS.get(above[-1] if above else "", CLI)

    def _cli_folder(self, prefix: str, usual_name: str) -> Path:
        around = self.surroundings
        name = around.variables.get(f"{prefix}_CONFIG_DIR_NAME") or usual_name
        return around.folder(f"{prefix}_CONFIG_DIR", around.folder(f"{prefix}_CLI_HOME", around.home) / name)

    def _app_data(self) -> Path:
        around = self.surroundings
        if sys.platform == "darwin":
            return around.home / "Library/Application Support"
        if sys.platform == "win32":
            return around.folder("APPDATA", around.home / "AppData/Roaming")
        return around.folder("XDG_CONFIG_HOME", around.home / ".config")
