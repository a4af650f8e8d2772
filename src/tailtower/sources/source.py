"""What the tower asks of a source."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, TypeVar

from msgspec import Struct

from tailtower.config.folders import data_dir, expanded
from tailtower.model.evidence import Facts, Notes, Signal

if TYPE_CHECKING:
    from tailtower.sources.decoder import Decoder
    from tailtower.sources.tables import Tables

Format = Literal["lines", "zstd", "document", "database"]
Recipe = TypeVar("Recipe")


class Log(Struct, frozen=True):
    """One session's file. Of two files with one `native_id`, the higher `rank` wins, then the newer.

    `companions` are small files of this session alone. `label` names the product, where a source has several.
    """

    source: str
    native_id: str
    path: str
    format: Format = "lines"
    parent: str | None = None
    rank: int = 0
    companions: tuple[str, ...] = ()
    label: str | None = None
    watch_only: bool = False
    quiet: bool = False

    @property
    def id(self) -> str:
        return f"{self.source}:{self.native_id}"


class Found(NamedTuple):
    """A file that matched a pattern, and is `names` below its root. `head` reads its first 4 KiB, once."""

    path: str
    names: Sequence[str]
    head: Callable[[], bytes]


class Surroundings(NamedTuple):
    """The home folder and variables by which agents choose their folders. `own_data` is tailtower's data folder."""

    home: Path
    variables: Mapping[str, str]
    own_data: Path | None = None

    @classmethod
    def real(cls) -> "Surroundings":
        return cls(Path.home(), os.environ, data_dir())

    def folder(self, variable: str, default: Path) -> Path:
        return expanded(self.variables.get(variable) or default).absolute()


class Source(ABC):
    """Every source is loaded at every start, so its module should import little."""

    name: ClassVar[str]
    label: ClassVar[str]
    version: ClassVar[int]
    """Raise it when the decoder's output changes: every log is then read again."""
    log_folders: ClassVar[tuple[str, ...]] = ()
    """The roots' names inside the agent's own folder. Config may name either."""
    log_patterns: ClassVar[tuple[str, ...]]
    """Globs below a root, with `/` between names and no `**`."""
    logs_waits: ClassVar[bool] = False
    """Whether the log itself records every wait for a person."""
    logs_usage: ClassVar[bool] = True
    """If not, a session with no usage has unknown tokens, not zero."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings

    @abstractmethod
    def default_roots(self) -> list[Path]: ...

    @abstractmethod
    def identify(self, found: Found) -> Log | None: ...

    @abstractmethod
    def decoder(self) -> type["Decoder[Any]"]:
        """Import it here: most starts decode nothing."""

    def read_companion(self, path: str, data: bytes, facts: Facts) -> None:
        """Notes what one of a log's companions says, before the log is decoded."""
        raise NotImplementedError

    def split_document(self, data: bytes) -> list[bytes]:
        """The records of a log that is rewritten whole. If one of them changes, the log is decoded again."""
        raise NotImplementedError

    def tables(self) -> "Tables":
        """The queries of a database that holds many sessions. `identify` gives the same log for its -wal file."""
        raise NotImplementedError

    def signal_folders(self, roots: Sequence[Path]) -> list[Path]:
        """Folders in which a change means that signals should be read again at once."""
        return []

    def signals(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        """By native id, for `logs` at least. A session of which nothing is known is left out.

        It runs on the event loop: at the start for all logs, on each change of one, and twice a second for those that
        have not finished. A process that was reported alive and is then left out counts as gone.
        """
        return {}

    def notes(self, roots: Sequence[Path], logs: Mapping[Log, Facts]) -> dict[str, Notes]:
        """What shared files or a command line say of these sessions. It runs after `signals`, and in each sweep."""
        return {}

    def forget(self, native_id: str) -> None:
        """Drops what `signals` and `notes` remember of a session whose log has gone."""
        return

    def private_paths(self) -> list[Path]:
        """What must never be served, besides the folder that holds its roots."""
        return []

    def owns_output(self, path: Path) -> bool:
        """Whether a resolved path is where this agent keeps a background job's output."""
        return False

    def recipe(self, kind: type[Recipe]) -> Recipe | None:
        """One way to steer this agent: the `RECIPE` of its package's module that is named like `kind`'s."""
        found = _recipe(type(self).__module__, kind.__module__.rpartition(".")[2])
        return found if isinstance(found, kind) else None


@cache
def _recipe(package: str, name: str) -> object:
    has_it = hasattr(import_module(package), "__path__") and find_spec(f"{package}.{name}")
    return import_module(f"{package}.{name}").RECIPE if has_it else None
