"""Which sources work, and where their logs are. One that fails leaves the others working."""

import contextlib
import fnmatch
import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from tailtower.config.file import unknown_name
from tailtower.config.folders import expanded
from tailtower.config.schema import Agent, SourceSettings
from tailtower.model.errors import OwnWords
from tailtower.model.session import Place
from tailtower.sources.files import open_shared, regular_file
from tailtower.sources.recipes.acp import Acp
from tailtower.sources.registry import declared, source_type
from tailtower.sources.source import Found, Log, Source, Surroundings
from tailtower.tower.readers import reader_for
from tailtower.tower.readers.base import NotReadyError

HEAD_BYTES = 4096
Pattern = Sequence[re.Pattern[str]]
logger = logging.getLogger(__name__)


class Catalog:
    def __init__(
        self,
        surroundings: Surroundings,
        settings: Mapping[str, SourceSettings],
        agents: Mapping[str, Agent] | None = None,
    ) -> None:
        self._agents = agents or {}
        self.sources: dict[str, Source] = {}
        self.roots: dict[str, list[Path]] = {}
        self.configured: dict[str, list[Path]] = {}
        self.signal_folders: list[Path] = []
        self.problems: dict[tuple[str, str], str] = {}
        """By source, and by what was being tried."""
        self._patterns: dict[str, list[Pattern]] = {}
        self._named_by_head: dict[str, Log] = {}
        self._last_found: dict[str, list[Log]] = {}
        for name in declared():
            with self.guarded(name, "load"):
                source = source_type(name)(surroundings)
                self._patterns[name] = list(map(_compile, source.log_patterns))
                self.sources[name] = source
        self.configure(settings)

    def configure(self, settings: Mapping[str, SourceSettings]) -> None:
        check_names(settings)
        self.roots, self.signal_folders = {name: [] for name in self.sources}, []
        for name, source in self.sources.items():
            with self.guarded(name, "name its folders"):
                added = _added_roots(source, settings.get(name, SourceSettings()))
                added += _agent_roots(source, self._agents.get(name))
                self.configured[name] = added
                self.roots[name] = list(dict.fromkeys([*map(_real, source.default_roots()), *added]))
                self.signal_folders += source.signal_folders(self.roots[name])

    @contextlib.contextmanager
    def guarded(self, name: str, attempt: str) -> Iterator[None]:
        """Notes a source's failure, says so once, and carries on."""
        try:
            yield
        except NotReadyError:
            self.problems[name, attempt] = "it is locked"
        except Exception as error:
            if (name, attempt) not in self.problems:
                logger.warning(
                    "the source %s cannot %s: %s", OwnWords(name), OwnWords(attempt), describe_failure(error)
                )
            self.problems[name, attempt] = describe_failure(error)
        else:
            self.problems.pop((name, attempt), None)

    def folder_variables(self) -> set[str]:
        """The names of the variables by which the sources choose their folders."""
        noting = _Noting()
        for name, source in self.sources.items():
            with self.guarded(name, "name its variables"):
                type(source)(source.surroundings._replace(variables=noting)).default_roots()
        return noting.asked

    def places(self) -> list[Place]:
        return [
            Place(name, self.sources[name].label, str(root), os.path.isdir(root))
            for name, roots in self.roots.items()
            for root in roots
        ]

    def agent_folders(self) -> set[Path]:
        """The agents' own, which hold their keys too."""
        inside = (
            root for name, roots in self.roots.items() for root in roots if root.name in self.sources[name].log_folders
        )
        above = {root.parent for root in inside if not Path.home().resolve().is_relative_to(root.parent)}
        named = (source.private_paths() for source in self.sources.values())
        return above.union(self.signal_folders, *self.roots.values(), *named)

    def watched_folders(self) -> dict[Path, bool]:
        """Each with whether the folders below it matter."""
        deep = {name: any(len(pattern) > 1 for pattern in patterns) for name, patterns in self._patterns.items()}
        roots = {root: deep[name] for name, roots in self.roots.items() for root in roots}
        return dict.fromkeys(self.signal_folders, False) | roots

    def scan(self) -> dict[str, Log]:
        best: dict[str, Log] = {}
        for _ in self.scan_into(best):
            pass
        return best

    def scan_into(self, best: dict[str, Log]) -> Iterator[None]:
        """A step for each file."""
        found: dict[str, list[Log]] = {}
        for name, roots in self.roots.items():
            for root in roots:
                for path, names in self._walk(name, str(root), (), self._patterns[name]):
                    # A file that cannot be read just now keeps its sessions.
                    logs = self._logs_at(name, path, names, changed_only=False)
                    found[path] = self._last_found.get(path, []) if logs is None else logs
                    for log in found[path]:
                        best[log.id] = preferred(best.get(log.id), log)
                    yield
        self._last_found = found
        self._named_by_head = {path: log for path, log in self._named_by_head.items() if path in found}

    def locate(self, path: str) -> list[Log]:
        """The sessions that a change to this file bears on."""
        for name, roots in self.roots.items():
            for root in roots:
                if path.startswith(prefix := f"{root}{os.sep}"):
                    names = path.removeprefix(prefix).split(os.sep)
                    if any(_matches(pattern, names) for pattern in self._patterns[name]):
                        return self._logs_at(name, path, names, changed_only=True) or []
        return []

    def _logs_at(self, name: str, path: str, names: Sequence[str], changed_only: bool) -> list[Log] | None:
        with self.guarded(name, f"read {path}"):
            source = self.sources[name]
            peeked: list[str] = []
            file = self._named_by_head.get(path) or source.identify(Found(path, names, partial(_head, path, peeked)))
            if file and peeked:
                self._named_by_head[path] = file
            logs = reader_for(source, file.format).logs_in(file, changed_only) if file else []
            # An id is shown unmasked and stored as text, so a stray file's odd name does not become one.
            return [log for log in logs if log.native_id and (log.native_id + (log.parent or "")).isprintable()]
        return None

    def _walk(
        self, name: str, folder: str, above: tuple[str, ...], patterns: Sequence[Pattern]
    ) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Lists each folder once, however many patterns pass through it."""
        entries: list[os.DirEntry[str]] = []
        absent = contextlib.suppress(FileNotFoundError, NotADirectoryError)
        with self.guarded(name, f"list {folder}"), absent, os.scandir(folder) as listing:
            entries = list(listing)
        files = [pattern[0].pattern for pattern in patterns if len(pattern) == 1]
        is_file = re.compile("|".join(files)).match if files else None
        folders = [pattern for pattern in patterns if len(pattern) > 1]
        for entry in entries:
            if is_file and is_file(entry.name):
                yield entry.path, (*above, entry.name)
            elif entry.is_file(follow_symlinks=False):
                continue
            elif deeper := [pattern[1:] for pattern in folders if pattern[0].match(entry.name)]:
                yield from self._walk(name, entry.path, (*above, entry.name), deeper)


def check_names(settings: Mapping[str, SourceSettings]) -> None:
    for name in settings.keys() - declared().keys():
        raise unknown_name(("sources", name), list(declared()))


class _Noting(Mapping[str, str]):
    """The environment, with a note of each variable that was looked up."""

    def __init__(self) -> None:
        self.asked: set[str] = set()

    def __getitem__(self, name: str) -> str:
        self.asked.add(name)
        return os.environ[name]

    def __iter__(self) -> Iterator[str]:
        return iter(os.environ)

    def __len__(self) -> int:
        return len(os.environ)


def describe_failure(error: Exception) -> str:
    # Other errors' messages can quote a log.
    return error.strerror if isinstance(error, OSError) and error.strerror else f"it raised {type(error).__name__}"


def preferred(known: Log | None, found: Log) -> Log:
    return found if known is None or known.path == found.path else max(known, found, key=_standing)


def _standing(log: Log) -> tuple[bool, int, int, str]:
    try:
        return True, log.rank, os.stat(log.path).st_mtime_ns, log.path
    except OSError:
        return False, 0, 0, ""


def _head(path: str, peeked: list[str]) -> bytes:
    peeked.append(path)
    if regular_file(path) is None:
        return b""
    with open_shared(path) as file:
        return file.read(HEAD_BYTES)


def _added_roots(source: Source, settings: SourceSettings) -> list[Path]:
    roots = []
    for folder in (expanded(folder) for folder in settings.folders):
        inside = [folder / name for name in source.log_folders]
        roots += inside if any(map(os.path.isdir, inside)) else [folder]
    return list(map(_real, roots))


def _agent_roots(source: Source, agent: Agent | None) -> list[Path]:
    """Where its logs go when tailtower starts it, if config gives it another home."""
    recipe = source.recipe(Acp) if agent and (agent.home or agent.env) else None
    if not (agent and recipe):
        return []
    variables = {**source.surroundings.variables, **recipe.fixed_variables(agent)}
    moved = type(source)(source.surroundings._replace(variables=variables))
    return [_real(root) for root in moved.default_roots() if root not in source.default_roots()]


def _real(folder: Path) -> Path:
    return Path(os.path.realpath(folder))  # Notifications name real paths.


def _compile(glob: str) -> Pattern:
    return [re.compile(fnmatch.translate(part)) for part in glob.split("/")]


def _matches(pattern: Pattern, names: Sequence[str]) -> bool:
    return len(pattern) == len(names) and all(part.match(name) for part, name in zip(pattern, names, strict=True))
