"""What outlasts an owned session's process: how it ran, and the messages that it never got."""

import contextlib
import hashlib
import logging
from pathlib import Path
from typing import TypeVar

import msgspec

from tailtower.config.folders import private_dir, write_private
from tailtower.model.actions import Image
from tailtower.model.errors import OwnWords

T = TypeVar("T")
logger = logging.getLogger(__name__)


class Message(msgspec.Struct, eq=False):
    text: str
    images: tuple[Image, ...] = ()
    as_command: bool = False

    @property
    def size(self) -> int:
        return len(self.text) + sum(len(image.data) for image in self.images)


class Past(msgspec.Struct):
    """How it ran up to `until`, which several agents do not log. `preset` is None for a mode that is no preset's."""

    agent: str
    preset: str | None
    model: str | None
    until: float


class _Unsent(msgspec.Struct):
    session: str
    messages: list[Message]


class Memory:
    def __init__(self, folder: Path) -> None:
        self.unsent: dict[str, list[Message]] = {}
        self._folder = folder

    def load(self) -> None:
        for path in (self._folder / "unsent").glob("*.json"):
            if kept := _read(path, _Unsent):
                self.unsent[kept.session] = kept.messages

    def reload(self, session: str) -> None:
        """Another server may have sent them meanwhile."""
        self.unsent.pop(session, None)
        if kept := _read(self._path("unsent", session), _Unsent):
            self.unsent[session] = kept.messages

    def keep(self, session: str, messages: list[Message]) -> None:
        if messages:
            self.unsent[session] = messages
            self._write("unsent", session, _Unsent(session, messages))
        elif self.unsent.pop(session, None) is not None:
            with contextlib.suppress(OSError):
                self._path("unsent", session).unlink()

    def past(self, session: str) -> Past | None:
        return _read(self._path("past", session), Past)

    def note(self, session: str, past: Past) -> None:
        self._write("past", session, past)

    def _path(self, kind: str, session: str) -> Path:
        return self._folder / kind / f"{hashlib.sha256(session.encode()).hexdigest()[:32]}.json"

    def _write(self, kind: str, session: str, value: object) -> None:
        try:
            private_dir(self._folder)
            write_private(self._path(kind, session), msgspec.json.encode(value), durable=False)
        except OSError as error:
            logger.warning("cannot write to %s: %s", OwnWords(self._folder), OwnWords(error.strerror))


def _read(path: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError):
        return None
