"""Files beside the logs, such as a title index or a registry. Asking again costs one `stat` unless they changed."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Generic, TypeVar

from tailtower.sources.files import chunks_of, open_shared, regular_file, split_lines

LARGEST_REREAD = 8 << 20
T = TypeVar("T")
FilePath = str | Path


class Reread(Generic[T]):
    """Small files that are rewritten whole. One that is caught half written keeps its last meaning."""

    def __init__(self, parse: Callable[[bytes], T]) -> None:
        self._parse = parse
        self._known: dict[FilePath, tuple[tuple[int, int, int], T]] = {}

    def get(self, path: FilePath) -> T | None:
        with contextlib.suppress(OSError, ValueError, RecursionError):
            found = regular_file(path)
            if found is None:
                self._known.pop(path, None)
                return None
            stamp = (found.st_ino, found.st_size, found.st_mtime_ns)
            if path not in self._known or self._known[path][0] != stamp:
                with open_shared(path) as file:
                    self._known[path] = stamp, self._parse(file.read(min(found.st_size + 1, LARGEST_REREAD)))
        return self._known[path][1] if path in self._known else None

    def keep_only(self, paths: Iterable[FilePath]) -> None:
        self._known = {path: self._known[path] for path in paths if path in self._known}


class Followed(Generic[T]):
    """Files that grow by lines. `take` folds a line into what `start` made; a line that it cannot read is skipped.

    Of a file that is already long, only the `last_bytes` are read, and the first line may then be a part of one.
    """

    def __init__(self, start: Callable[[], T], take: Callable[[T, bytes], None], last_bytes: int | None = None) -> None:
        self._start, self._take, self._last_bytes = start, take, last_bytes
        self._known: dict[FilePath, tuple[os.stat_result, int, T]] = {}
        self._lock = threading.Lock()  # Decoders run on several threads.

    def get(self, path: FilePath) -> T:
        with self._lock, contextlib.suppress(OSError):
            found = regular_file(path)
            if found is None:
                self._known.pop(path, None)
                return self._start()
            before, offset, folded = self._known.get(path) or (found, 0, self._start())
            if before.st_ino != found.st_ino or before.st_size > found.st_size:
                offset, folded = 0, self._start()
            if before.st_size != found.st_size or not offset:
                if self._last_bytes and not offset:
                    offset = max(0, found.st_size - self._last_bytes)
                offset += self._read(path, offset, folded)
            self._known[path] = found, offset, folded
            return folded
        return self._start()

    def _read(self, path: FilePath, offset: int, folded: T) -> int:
        consumed = 0
        with open_shared(path) as file:
            for lines, so_far in split_lines(chunks_of(file, offset)):
                consumed = so_far
                for line in lines:
                    with contextlib.suppress(ValueError, RecursionError):
                        if isinstance(line, bytes):
                            self._take(folded, line)
        return consumed


def listing(folder: FilePath) -> list[os.DirEntry[str]]:
    """Empty if the folder cannot be read."""
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def modified(path: FilePath) -> float:
    """0 for what is not there."""
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0
