"""The log of an owned session whose agent has no source. `sources/journal` reads it like any other."""

import contextlib
import json
import os
import re
import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tailtower.config.folders import data_dir, private_dir
from tailtower.model.errors import TailtowerError
from tailtower.model.events import Fault, Tier
from tailtower.sources.journal import FOLDER, JournalSource, records
from tailtower.sources.parsing import parse
from tailtower.sources.source import Log

SOURCE = JournalSource.name
LONGEST_NAME = 100
_FIT_FOR_A_FILE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{7,79}")


class Origin(NamedTuple):
    """What it takes to resume a session: the agent's name in config, and its own id for the session."""

    agent: str
    label: str
    native_id: str
    cwd: str


class Journal:
    """Each line is on disk when its method returns. `tower.index.refresh(journal.log)` shows it at once.

    To resume, pass the session's id as `resumes`, and leave out the history that the agent replays. With the agent's
    `pid`, other tailtower processes can tell whether it lives. Any method raises TailtowerError if it cannot write.
    """

    def __init__(
        self,
        agent: str,
        label: str,
        native_id: str,
        cwd: str | Path,
        pid: int | None = None,
        resumes: str | None = None,
    ) -> None:
        label = label[:LONGEST_NAME]
        self._path = _path_of(resumes) if resumes else _unused_path(native_id)
        self.log = Log(SOURCE, self._path.stem, str(self._path), label=label)
        self.session_id = self.log.id
        opened = records.Opened(native_id, str(cwd), pid)
        if resumes:
            self._write(opened, after=b"\n")  # The last writer may have died in the middle of a line.
        else:
            self._write(records.Heading(agent[:LONGEST_NAME], label), opened)

    def prompt(self, text: str, images: int = 0) -> None:
        """When it goes to the agent, not when it is queued."""
        self._write(records.Prompted(text, images))

    def update(self, update: Mapping[str, Any]) -> None:
        """The `update` of a `session/update`, as it came."""
        self._write(records.Updated(dict(update)))

    def permission(self, tool_call: Mapping[str, Any], decision: records.Decision) -> None:
        """The `toolCall` of a `session/request_permission`: as `pending` when it comes, and again when decided."""
        self._write(records.Asked(dict(tool_call), decision))

    def settings(self, model: str | None = None, mode: str | None = None, tier: Tier | None = None) -> None:
        """What the agent gave in an answer, where no update tells of it."""
        self._write(records.Switched(model, mode, tier))

    def end_turn(self, stop_reason: str, usage: Mapping[str, Any] | None = None) -> None:
        """The `stopReason` and `usage` of the answer to a prompt."""
        self._write(records.Ended(stop_reason, dict(usage) if usage else None))

    def fail_turn(self, fault: Fault = "other") -> None:
        """The error's own text is not kept: it can quote keys."""
        self._write(records.Ended(fault=fault))

    def close(self) -> None:
        """The process is gone. A turn that is still open then shows as crashed."""
        self._write(records.Closed())

    def _write(self, *lines: records.Line, after: bytes = b"") -> None:
        for line in lines:
            line.time = time.time()
        # Not msgspec's encoder, which refuses the half of a surrogate pair that a chunk can end in.
        text = "".join(json.dumps(msgspec.to_builtins(line), separators=(",", ":")) + "\n" for line in lines)
        try:
            private_dir(self._path.parent)
            with open(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(after + text.encode())
        except OSError as error:
            raise TailtowerError(f"cannot write the session's log, {self._path}: {error.strerror}") from None


def origin_of(session_id: str) -> Origin | None:
    """None if the journal is gone or damaged."""
    with contextlib.suppress(OSError, msgspec.DecodeError), _path_of(session_id).open("rb") as file:
        heading, opened = (parse(records.RECORD, file.readline()) for _ in range(2))
        if isinstance(heading, records.Heading) and isinstance(opened, records.Opened):
            return Origin(heading.agent, heading.label, opened.session, opened.cwd)
    return None


def _path_of(session_id: str) -> Path:
    return Path(os.path.realpath(data_dir() / FOLDER)) / f"{session_id.removeprefix(f'{SOURCE}:')}.jsonl"


def _unused_path(native_id: str) -> Path:
    """An agent's id can be any text, and some agents call every first session `1`."""
    if _FIT_FOR_A_FILE.fullmatch(native_id) and not (path := _path_of(native_id)).exists():
        return path
    return _path_of(str(uuid.uuid4()))
