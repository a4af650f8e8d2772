"""Antigravity: its CLI, its editors and its ACP server. Its databases and sign-in files are never opened."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailtower.model.evidence import Facts, Notes, Signal
from tailtower.sources.source import Found, Log, Source, Surroundings

if TYPE_CHECKING:
    from tailtower.sources.antigravity.outside import Outside
    from tailtower.sources.decoder import Decoder

CLI, EDITOR, IDE, ACP = "Antigravity CLI", "Antigravity editor", "Antigravity IDE", "Antigravity ACP"
PRODUCTS = {"antigravity-cli": CLI, "antigravity": EDITOR, "antigravity-ide": IDE, "antigravity-acp": ACP}


def product_folder(transcript: str) -> str:
    """The folder that holds `brain`."""
    return transcript.rsplit(os.sep, 5)[0]


class AntigravitySource(Source):
    name = "antigravity"
    label = "Antigravity"
    version = 3
    log_folders = ("brain",)
    log_patterns = ("*/.system_generated/logs/transcript.jsonl",)
    logs_usage = False

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings)
        usual = surroundings.home / ".gemini/antigravity-cli/brain"
        self._root = surroundings.folder("ANTIGRAVITY_ROOT", usual)
        self._cli = surroundings.folder("ANTIGRAVITY_CLI_DIR", self._root.parent)

    def default_roots(self) -> list[Path]:
        if self.surroundings.variables.get("ANTIGRAVITY_ROOT"):
            return [self._root]
        return [*(self.surroundings.home / ".gemini" / name / "brain" for name in PRODUCTS), self._cli / "brain"]

    def identify(self, found: Found) -> Log:
        native_id, folder = found.names[0], product_folder(found.path)
        label = PRODUCTS.get(os.path.basename(folder))
        annotation = os.path.join(folder, "annotations", f"{native_id}.pbtxt")
        watch_only = label in (EDITOR, IDE)
        return Log(self.name, native_id, found.path, companions=(annotation,), label=label, watch_only=watch_only)

    def decoder(self) -> type["Decoder[Any]"]:
        from tailtower.sources.antigravity.decoder import AntigravityDecoder

        return AntigravityDecoder

    def read_companion(self, path: str, data: bytes, facts: Facts) -> None:
        from tailtower.sources.antigravity.texts import annotated_title

        if title := annotated_title(data):
            facts.title, facts.hints["named"] = title, "yes"

    def signal_folders(self, roots: Sequence[Path]) -> list[Path]:
        return [folder / "log" for folder in self._cli_folders(roots)]

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        return self._outside.signals(self._cli_folders(roots), logs) if logs else {}

    def notes(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Notes]:
        return self._outside.notes(self._cli_folders(roots), logs) if logs else {}

    def owns_output(self, path: Path) -> bool:
        return path.match(".system_generated/tasks/task-*.log")

    @cached_property
    def _outside(self) -> "Outside":
        from tailtower.sources.antigravity.outside import Outside

        variables, settings = self.surroundings.variables, None
        if any(variables.get(f"ANTIGRAVITY_{name}") for name in ("CONFIG_FILE", "CLI_DIR", "ROOT")):
            settings = self.surroundings.folder("ANTIGRAVITY_CONFIG_FILE", self._cli.parent / "config/config.json")
        return Outside(settings)

    def _cli_folders(self, roots: Sequence[Path]) -> list[Path]:
        beside_roots = (root.parent for root in roots if PRODUCTS.get(root.parent.name, CLI) == CLI)
        return list(dict.fromkeys([self._cli, *beside_roots]))
