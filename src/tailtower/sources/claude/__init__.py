"""Claude Code."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailtower.model.evidence import Facts, Signal
from tailtower.sources.claude.status_files import StatusFiles
from tailtower.sources.source import Found, Log, Source, Surroundings
from tailtower.sources.transcript.subagents import meta_path, read_meta

if TYPE_CHECKING:
    from tailtower.sources.decoder import Decoder


def home_of(surroundings: Surroundings) -> Path:
    return surroundings.folder("CLAUDE_CONFIG_DIR", surroundings.home / ".claude")


class ClaudeSource(Source):
    name = "claude"
    label = "Claude Code"
    version = 5
    log_folders = ("projects",)
    log_patterns = ("*/*.jsonl", "*/*/subagents/agent-*.jsonl")

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings)
        self._home = home_of(surroundings)
        self._status_files = StatusFiles()

    def default_roots(self) -> list[Path]:
        return [self.surroundings.folder("CLAUDE_PROJECTS_ROOT", self._home / "projects")]

    def identify(self, found: Found) -> Log:
        path, names = found.path, found.names
        native_id = names[-1].removesuffix(".jsonl").removeprefix("agent-")
        if len(names) == 2:
            return Log(self.name, native_id, path)
        return Log(self.name, native_id, path, parent=names[1], companions=(meta_path(path),))

    def decoder(self) -> type["Decoder[Any]"]:
        from tailtower.sources.claude.decoder import ClaudeDecoder

        return ClaudeDecoder

    def read_companion(self, path: str, data: bytes, facts: Facts) -> None:
        read_meta(data, facts)

    def signal_folders(self, roots: Sequence[Path]) -> list[Path]:
        homes = [self._home, *(root.parent for root in roots if root.name in self.log_folders)]
        return [home / "sessions" for home in dict.fromkeys(homes)]

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        return self._status_files.read(self.signal_folders(roots))

    def private_paths(self) -> list[Path]:
        return [self.surroundings.home / name for name in (".claude.json", ".claude.json.backup")]

    def owns_output(self, path: Path) -> bool:
        return path.match("claude*/*/*/tasks/*.output") or path.match("claude*/*/tasks/*.output")
