"""What the tower asks of a source."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from msgspec import Struct

from tailtower.model.evidence import Facts, Signal

if TYPE_CHECKING:
    from tailtower.sources.decoder import Decoder


class Log(Struct, frozen=True):
    """One session's file. Of two files with one `native_id`, the higher `rank` wins, then the newer."""

    source: str
    native_id: str
    path: str
    format: Literal["lines", "zstd"] = "lines"
    parent: str | None = None
    rank: int = 0
    companions: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return f"{self.source}:{self.native_id}"


class Surroundings(NamedTuple):
    """The home folder and variables by which agents choose their folders."""

    home: Path
    variables: Mapping[str, str]

    @classmethod
    def real(cls) -> "Surroundings":
        return cls(Path.home(), os.environ)

    def folder(self, variable: str, default: Path) -> Path:
        return Path(self.variables.get(variable) or default).expanduser().absolute()


class Source(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    version: ClassVar[int]
    """Raise it when the decoder's output changes: every log is then read again."""
    decoder: ClassVar[type["Decoder[Any]"]]
    log_folder: ClassVar[str]
    """The root's name inside the agent's own folder. Config may name either."""
    log_patterns: ClassVar[tuple[str, ...]]
    """Globs below a root, with `/` between names and no `**`."""
    logs_waits: ClassVar[bool] = False
    """Whether the log itself records every wait for a person."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings

    @abstractmethod
    def default_roots(self) -> list[Path]: ...

    @abstractmethod
    def identify(self, path: str, names: Sequence[str]) -> Log | None:
        """The log at `path`, which matched a pattern and is `names` below its root."""

    def read_companion(self, data: bytes, facts: Facts) -> None:
        """Notes what one of a log's companion files says."""
        raise NotImplementedError

    def signal_folders(self, roots: Sequence[Path]) -> list[Path]:
        """Folders in which a change means that signals should be read again at once."""
        return []

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        """By native id, for `logs` at least. A session of which nothing is known is left out."""
        return {}

    def owns_output(self, path: Path) -> bool:
        """Whether a resolved path is where this agent keeps a background job's output."""
        return False
