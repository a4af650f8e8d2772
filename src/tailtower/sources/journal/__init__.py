"""ACP agents that have no source of their own, from the journals that tailtower keeps of their updates."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailtower.model.evidence import Facts, Signal
from tailtower.sources.processes import living_since
from tailtower.sources.source import Found, Log, Source

if TYPE_CHECKING:
    from tailtower.sources.decoder import Decoder

FOLDER = "journals"
PROCESS, CLOSED = "process", "closed"


class JournalSource(Source):
    name = "acp"
    label = "Other ACP agents"
    version = 2
    log_patterns = ("*.jsonl",)
    logs_waits = True
    logs_usage = False

    def default_roots(self) -> list[Path]:
        return [(self.surroundings.own_data or self.surroundings.home) / FOLDER]

    def identify(self, found: Found) -> Log | None:
        from tailtower.sources.journal.records import heading_of

        heading, native_id = heading_of(found.head()), found.names[0].removesuffix(".jsonl")
        return Log(self.name, native_id, found.path, label=heading.label) if heading else None

    def decoder(self) -> type["Decoder[Any]"]:
        from tailtower.sources.journal.decoder import JournalDecoder

        return JournalDecoder

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        signals = {}
        for log, facts in logs.items():
            if (process := facts.hints.get(PROCESS)) == CLOSED:
                signals[log.native_id] = Signal(via="acp", alive=False)
            elif process:
                pid, seen = process.split()
                started = living_since(int(pid), float(seen))
                signals[log.native_id] = Signal(via="acp", alive=started is not None, pid=int(pid), started=started)
        return signals
