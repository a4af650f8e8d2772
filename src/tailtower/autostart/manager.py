"""What is asked of a system's service manager."""

import os
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from tailtower.config.folders import write_private
from tailtower.model.errors import TailtowerError

MARK = "Written by tailtower service install"
"""A definition without these words is somebody else's."""
PATIENCE_SECONDS = 45


class UnavailableError(TailtowerError):
    """Nothing here can start a program at login. The message names another way."""


class Manager(ABC):
    name: ClassVar[str]
    noun: ClassVar[str]
    path: Path

    @property
    def place(self) -> str:
        return str(self.path)

    @abstractmethod
    def definition(self, command: list[str]) -> bytes: ...

    @abstractmethod
    def check(self) -> None:
        """Raises UnavailableError."""

    @abstractmethod
    def enable(self) -> None:
        """Makes the written definition count, from now and at each login."""

    @abstractmethod
    def is_enabled(self) -> bool: ...

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def remove(self) -> None: ...

    def advice(self) -> list[str]:
        return []

    def is_ours(self) -> bool | None:
        """None if nothing has the service's name."""
        return MARK.encode() in self.path.read_bytes() if self.path.exists() else None

    def is_written(self, definition: bytes) -> bool:
        return self.path.exists() and self.path.read_bytes() == definition

    def write(self, definition: bytes) -> None:
        write_private(self.path, definition)


def ask(*command: str) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE_SECONDS, check=False
        )
    except OSError as error:
        raise TailtowerError(f"{command[0]} cannot be run: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise TailtowerError(f"{command[0]} did not answer within {PATIENCE_SECONDS} s") from None
    if done.returncode:
        said = " ".join(_text(done.stderr or done.stdout).split())
        raise TailtowerError(f"{command[0]} failed: {said or f'status {done.returncode}'}")
    return _text(done.stdout)


def answer(*command: str) -> str | None:
    """None if the command fails."""
    try:
        return ask(*command)
    except TailtowerError:
        return None


def _text(printed: bytes) -> str:
    return printed.decode("oem" if os.name == "nt" else "utf-8", errors="replace")
