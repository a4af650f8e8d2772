"""Qwen Code."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailtower.model.evidence import Facts, Notes, Signal
from tailtower.model.session import Permission
from tailtower.sources.holders import Holders
from tailtower.sources.qwen.live import TIERS, Registry
from tailtower.sources.source import Found, Log, Source, Surroundings

if TYPE_CHECKING:
    from tailtower.sources.decoder import Decoder

PROGRAM = r"(?:^|[\\/])qwen$|@qwen-code[\\/]qwen-code[\\/]cli"
_SUBAGENT_ENDS = ("completed", "failed", "cancelled")


class QwenSource(Source):
    name = "qwen"
    label = "Qwen Code"
    version = 3
    log_folders = ("projects",)
    log_patterns = ("*/chats/*.jsonl", "*/chats/archive/*.jsonl", "*/subagents/*/agent-*.jsonl")

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings)
        self._home = surroundings.folder("QWEN_HOME", surroundings.home / ".qwen")
        self._registry = Registry()
        self._holders = Holders(PROGRAM, TIERS)

    def default_roots(self) -> list[Path]:
        # The variable is often set for some runs only.
        homes = (self.surroundings.folder("QWEN_RUNTIME_DIR", self._home), self._home)
        return [home / "projects" for home in dict.fromkeys(homes)]

    def identify(self, found: Found) -> Log | None:
        path, names = found.path, found.names
        stem = names[-1].removesuffix(".jsonl")
        if names[1] == "chats":
            return None if "." in stem else Log(self.name, stem, path)  # `<id>.<kind>.jsonl` is a side file.
        meta = path.removesuffix("jsonl") + "meta.json"
        return Log(self.name, stem.removeprefix("agent-"), path, parent=names[2], companions=(meta,))

    def decoder(self) -> type["Decoder[Any]"]:
        from tailtower.sources.qwen.decoder import QwenDecoder

        return QwenDecoder

    def read_companion(self, path: str, data: bytes, facts: Facts) -> None:
        from tailtower.sources.qwen.records import read_meta

        read_meta(data, facts)

    def signal_folders(self, roots: Sequence[Path]) -> list[Path]:
        homes = [self._home, *(root.parent for root in roots if root.name in self.log_folders)]
        return [home / "sessions" for home in dict.fromkeys(homes)]

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        if not logs:
            return {}
        signals = self._registry.signals(self.signal_folders(roots), logs)
        # A run without a screen does not register.
        registered = {native_id for native_id, signal in signals.items() if signal.alive}
        others = ((log, facts) for log, facts in logs.items() if not (log.parent or log.native_id in registered))
        signals |= self._holders.signals([(log, one.cwd, one) for log, one in others if one.cwd], self._registry.pids)
        for log, facts in logs.items():
            # A subagent that fails or is stopped says so in its meta file alone.
            if facts.turn_open and facts.hints.get("status") in _SUBAGENT_ENDS:
                signals[log.native_id] = Signal(via="side log", alive=None, status="idle")
        return signals

    def notes(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Notes]:
        notes, registered = {}, self._registry.starting_modes
        for log, facts in logs.items():
            if mode := facts.hints.get("mode"):
                notes[log.native_id] = Notes(permission=Permission(mode, TIERS.get(mode), facts.written))
            elif starts := [*filter(None, (registered.get(log.native_id), self._holders.starting_mode(log)))]:
                notes[log.native_id] = Notes(permission=max(starts, key=lambda start: start.as_of))
        return notes

    def forget(self, native_id: str) -> None:
        self._holders.forget(native_id)
        self._registry.starting_modes.pop(native_id, None)

    def owns_output(self, path: Path) -> bool:
        return path.match("tmp/*/background-shells/*/shell-*.output")
