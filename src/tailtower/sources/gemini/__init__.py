"""Gemini CLI."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailtower.model.events import Tier
from tailtower.model.evidence import Facts, Notes, Signal
from tailtower.sources.gemini.subagents import Subagents
from tailtower.sources.holders import Holders
from tailtower.sources.side_files import Reread
from tailtower.sources.source import Found, Log, Source, Surroundings
from tailtower.sources.titles import Status, Titles

if TYPE_CHECKING:
    from tailtower.sources.decoder import Decoder

TIERS: dict[str, Tier] = {"default": "asks", "auto_edit": "edits", "plan": "plan", "yolo": "bypass"}

PROGRAM = r"(?:^|[\\/])gemini(?:\.js)?$|@google[\\/]gemini-cli[\\/]"
_MARKS: dict[str, Status] = {"✋": "waiting", "◇": "idle", "✦": "busy", "⏲": "busy"}
LONGEST_HEADER = 256
_ID = r"[\w.-]{1,200}"
_SESSION_ID = rf'"sessionId"\s*:\s*"({_ID})"'.encode()


class GeminiSource(Source):
    name = "gemini"
    label = "Gemini CLI"
    version = 3
    log_folders = ("tmp",)
    log_patterns = ("*/chats/session-*.jsonl", "*/chats/session-*.json", "*/chats/*/*.jsonl", "*/chats/*/*.json")

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings)
        self._holders = Holders(PROGRAM, TIERS, Titles(lambda title, _: _MARKS.get(title[:1])))
        self._subagents = Subagents()
        self._projects = Reread(_folders_by_name)

    def default_roots(self) -> list[Path]:
        return [self.surroundings.folder("GEMINI_CLI_HOME", self.surroundings.home) / ".gemini" / "tmp"]

    def identify(self, found: Found) -> Log | None:
        path, names = found.path, found.names
        native_id, extension = os.path.splitext(names[-1])
        parent = names[2] if len(names) == 4 else None
        if parent is None:
            # The name holds only the start of the id. It stands in where the header is damaged, not just unfinished.
            if named := _session_id(found):
                native_id = named
            elif len(found.head()) < LONGEST_HEADER:
                return None
        project_root = os.path.join(path.removesuffix(os.path.join(*names[1:])), ".project_root")
        if extension == ".json":
            return Log(self.name, native_id, path, "document", parent, companions=(project_root,))
        # Resuming a document leaves it beside a twin in lines, which goes on.
        return Log(self.name, native_id, path, "lines", parent, rank=_seniority(names[-1]), companions=(project_root,))

    def decoder(self) -> type["Decoder[Any]"]:
        from tailtower.sources.gemini.decoder import GeminiDecoder

        return GeminiDecoder

    def read_companion(self, path: str, data: bytes, facts: Facts) -> None:
        facts.cwd = data.decode("utf-8-sig", "replace").strip() or facts.cwd

    def split_document(self, data: bytes) -> list[bytes]:
        from tailtower.sources.gemini.records import split_document

        return split_document(data)

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        # A subagent runs in its parent's process.
        folders = ((log, facts.cwd or self._listed_folder(log), facts) for log, facts in logs.items() if not log.parent)
        held = self._holders.signals([(log, folder, facts) for log, folder, facts in folders if folder])
        return held | self._subagents.signals(logs)

    def notes(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Notes]:
        notes = {}
        for log, facts in logs.items():
            cwd = None if facts.cwd or log.parent else self._listed_folder(log)
            if (permission := self._holders.starting_mode(log)) or cwd:
                notes[log.native_id] = Notes(cwd=cwd, permission=permission)
        return notes

    def forget(self, native_id: str) -> None:
        self._holders.forget(native_id)
        self._subagents.forget(native_id)

    def _listed_folder(self, log: Log) -> str | None:
        root, project = os.path.split(os.path.dirname(log.companions[0]))
        return (self._projects.get(os.path.join(os.path.dirname(root), "projects.json")) or {}).get(project)


def _session_id(found: Found) -> str | None:
    head = found.head()
    named = re.search(_SESSION_ID, head)
    # In a document that was saved with its keys sorted, the id follows the messages, which can hold other ids.
    if found.path.endswith(".json") and b'"messages"' in head[: named.start() if named else None]:
        from tailtower.sources.gemini.records import document_id

        if re.fullmatch(_ID, own := document_id(found.path), re.ASCII):
            return own
    return named[1].decode() if named else None


def _seniority(name: str) -> int:
    """A resume begins a new file under the same id, then goes on in the old one. A name has a minute and a count."""
    begun = re.fullmatch(r"session-([\d-]{10}T\d\d-\d\d)(?:-(\d\d?))?-\w+\.jsonl", name)
    return 10**14 - 100 * int(re.sub(r"\D", "", begun[1])) - int(begun[2] or 0) if begun else 1


def _folders_by_name(data: bytes) -> dict[str, str]:
    from tailtower.sources.gemini.records import folders_by_name

    return folders_by_name(data)
