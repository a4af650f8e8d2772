"""Titles, generated or given by `/rename`. They are in an index beside the rollouts, and never in one."""

from pathlib import Path

import msgspec

from tailtower.sources.parsing import parse
from tailtower.sources.side_files import Followed


class _Entry(msgspec.Struct):
    id: str
    thread_name: str | None = None


_ENTRY = msgspec.json.Decoder(_Entry)


class Titles:
    def __init__(self) -> None:
        self._indexes: Followed[dict[str, str | None]] = Followed(dict, _take)

    def of(self, home: Path) -> dict[str, str | None]:
        return self._indexes.get(home / "session_index.jsonl")


def _take(titles: dict[str, str | None], line: bytes) -> None:
    entry = parse(_ENTRY, line)
    titles[entry.id] = entry.thread_name or None
