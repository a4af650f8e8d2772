"""OpenCode."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailtower.model.evidence import Facts, Notes, Signal
from tailtower.sources.source import Found, Log, Source

if TYPE_CHECKING:
    from tailtower.sources.decoder import Decoder
    from tailtower.sources.opencode.presence import Presence
    from tailtower.sources.tables import Tables

# Keys of `Facts.hints`.
AGENT = "agent"
UNSTARTED = "unstarted"


class OpenCodeSource(Source):
    name = "opencode"
    label = "OpenCode"
    version = 3
    log_patterns = ("*",)

    def default_roots(self) -> list[Path]:
        return [self._data_folder, *([self._named_database.parent] if self._named_database else [])]

    def identify(self, found: Found) -> Log | None:
        name = found.names[-1].removesuffix("-wal")
        is_usual = name == "opencode.db" or (name.startswith("opencode-") and name.endswith(".db"))
        if is_usual or (self._named_database and name == self._named_database.name):
            return Log(self.name, name, found.path.removesuffix("-wal"), "database")
        return None

    def decoder(self) -> type["Decoder[Any]"]:
        from tailtower.sources.opencode.decoder import OpenCodeDecoder

        return OpenCodeDecoder

    def tables(self) -> "Tables":
        from tailtower.sources.opencode.tables import OpenCodeTables

        return OpenCodeTables()

    def signal_folders(self, roots: Sequence[Path]) -> list[Path]:
        return [root / "log" for root in roots]

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        return self._presence.signals(roots, logs) if logs else {}

    def notes(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Notes]:
        return self._presence.notes(logs) if logs else {}

    def forget(self, native_id: str) -> None:
        self._presence.forget(native_id)

    @cached_property
    def _data_folder(self) -> Path:
        return self.surroundings.folder("XDG_DATA_HOME", self.surroundings.home / ".local/share") / "opencode"

    @cached_property
    def _named_database(self) -> Path | None:
        named = self.surroundings.variables.get("OPENCODE_DB")
        return self._data_folder / named if named and named != ":memory:" else None

    @cached_property
    def _presence(self) -> "Presence":
        from tailtower.sources.opencode.presence import Presence

        return Presence()
