"""Where the logs are."""

import contextlib
import fnmatch
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tailtower.config.file import unknown_name
from tailtower.config.schema import SourceSettings
from tailtower.model.session import Place
from tailtower.sources.source import Log, Source

Pattern = Sequence[re.Pattern[str]]


class Catalog:
    def __init__(self, sources: Mapping[str, Source], settings: Mapping[str, SourceSettings]) -> None:
        for name in settings.keys() - sources.keys():
            raise unknown_name(("sources", name), list(sources))
        self.sources = sources
        self.roots = {name: _roots(source, settings.get(name, SourceSettings())) for name, source in sources.items()}
        self._patterns = {name: list(map(_compile, source.log_patterns)) for name, source in sources.items()}

    def places(self) -> list[Place]:
        return [
            Place(name, self.sources[name].label, str(root), os.path.isdir(root))
            for name, roots in self.roots.items()
            for root in roots
        ]

    def signal_folders(self) -> list[Path]:
        return [folder for name, source in self.sources.items() for folder in source.signal_folders(self.roots[name])]

    def scan(self) -> dict[str, Log]:
        logs: dict[str, Log] = {}
        for name, source in self.sources.items():
            for root in self.roots[name]:
                for path, names in _walk(str(root), (), self._patterns[name]):
                    if log := _identify(source, path, names):
                        logs[log.id] = preferred(logs.get(log.id), log)
        return logs

    def locate(self, path: str) -> Log | None:
        for name, roots in self.roots.items():
            for root in roots:
                if path.startswith(prefix := f"{root}{os.sep}"):
                    names = path.removeprefix(prefix).split(os.sep)
                    if any(_matches(pattern, names) for pattern in self._patterns[name]):
                        return _identify(self.sources[name], path, names)
        return None


def preferred(known: Log | None, found: Log) -> Log:
    return found if known is None or known.path == found.path else max(known, found, key=_standing)


def _standing(log: Log) -> tuple[int, int, str]:
    try:
        return log.rank, os.stat(log.path).st_mtime_ns, log.path
    except OSError:
        return -1, 0, ""


def _identify(source: Source, path: str, names: Sequence[str]) -> Log | None:
    log = source.identify(path, names)
    # An id is shown unmasked and stored as text, so a stray file's odd name does not become one.
    return log if log and log.native_id and (log.native_id + (log.parent or "")).isprintable() else None


def _roots(source: Source, settings: SourceSettings) -> list[Path]:
    extra = [Path(folder).expanduser().absolute() for folder in settings.folders]
    extra = [folder / source.log_folder if os.path.isdir(folder / source.log_folder) else folder for folder in extra]
    # Notifications name real paths.
    return list(dict.fromkeys(Path(os.path.realpath(root)) for root in [*source.default_roots(), *extra]))


def _compile(glob: str) -> Pattern:
    return [re.compile(fnmatch.translate(part)) for part in glob.split("/")]


def _matches(pattern: Pattern, names: Sequence[str]) -> bool:
    return len(pattern) == len(names) and all(part.match(name) for part, name in zip(pattern, names, strict=True))


def _walk(folder: str, above: tuple[str, ...], patterns: Sequence[Pattern]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Lists each folder once, however many patterns pass through it."""
    entries: list[os.DirEntry[str]] = []
    with contextlib.suppress(OSError), os.scandir(folder) as listing:
        entries = list(listing)
    files = [pattern[0] for pattern in patterns if len(pattern) == 1]
    folders = [pattern for pattern in patterns if len(pattern) > 1]
    for entry in entries:
        name = entry.name
        with contextlib.suppress(OSError):
            if entry.is_dir():
                if deeper := [pattern[1:] for pattern in folders if pattern[0].match(name)]:
                    yield from _walk(entry.path, (*above, name), deeper)
            elif any(part.match(name) for part in files):
                yield entry.path, (*above, name)
