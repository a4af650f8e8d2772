"""Listing a folder and reading a file, within a session's reach."""

import contextlib
import fnmatch
import os
import re
import stat
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from tailtower.model.errors import ForbiddenError, NotFoundError
from tailtower.model.files import LARGEST_SHOWN_FILE, FileText, Folder, Node
from tailtower.workspace.reach import Reach
from tailtower.workspace.refs import Refs

HIDDEN = (
    ".*",
    "node_modules",
    "__pycache__",
    "build",
    "dist",
    "target",
    "out",
    "coverage",
    "venv",
    "*.egg-info",
    "*.pyc",
)
OUT_OF_REACH = "that is outside this session's workspace and the roots in config"
# Opening a FIFO would wait for a writer, and a link put in the file's place since it was checked must not be followed.
_OPEN_FLAGS = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)


class Tree:
    """`touched` files are listed even where the disk lacks them."""

    def __init__(self, reach: Reach, refs: Refs, touched: Collection[str], ignore: Sequence[str]) -> None:
        self._reach, self._refs, self._touched = reach, refs, touched
        self._hidden = re.compile("|".join(fnmatch.translate(name.rstrip("/")) for name in (*HIDDEN, *ignore)))

    def folder(self, path: str) -> Folder:
        target = self._reach.resolve(path)
        workspace = self._reach.workspace
        known = (
            {node.ref: node for node in self._from_log(path)}
            if workspace and Path(path).is_relative_to(workspace)
            else {}
        )
        if target is None and not known and path != workspace:
            raise ForbiddenError(OUT_OF_REACH)
        try:
            nodes = known | {node.ref: node for node in self._on_disk(path, target)} if target else known
        except OSError as error:
            if not known and path != workspace:
                raise NotFoundError(f"cannot list that folder: {error.strerror}") from None
            nodes = known
        return Folder(
            self._refs.of(path), sorted(nodes.values(), key=lambda node: (node.kind == "file", node.name.casefold()))
        )

    def file(self, path: str) -> FileText:
        target = self._reach.resolve(path)
        if target is None:
            raise ForbiddenError(OUT_OF_REACH)
        shown = FileText(self._refs.of(path), _printable(path))
        try:
            _read(target, shown)
        except (FileNotFoundError, NotADirectoryError):
            shown.notice = "missing"
        except OSError:
            shown.notice = "unreadable"
        return shown

    def _on_disk(self, path: str, target: Path) -> Iterator[Node]:
        with os.scandir(target) as entries:
            for entry in entries:
                child, is_folder = os.path.join(path, entry.name), False
                with contextlib.suppress(OSError):
                    is_folder = entry.is_dir()
                closed = (is_folder or entry.is_symlink()) and self._reach.resolve(child) is None
                hidden = bool(self._hidden.match(entry.name))
                yield Node(
                    self._refs.of(child),
                    _printable(entry.name),
                    "folder" if is_folder else "file",
                    hidden,
                    closed=closed,
                )

    def _from_log(self, path: str) -> Iterator[Node]:
        prefix = os.path.join(path, "")
        names = (file.removeprefix(prefix).partition(os.sep) for file in self._touched if file.startswith(prefix))
        for name, is_folder in {name: bool(rest) for name, _, rest in names}.items():
            child = prefix + name
            closed = not is_folder and self._reach.resolve(child) is None
            hidden, missing = bool(self._hidden.match(name)), not os.path.lexists(child)
            yield Node(self._refs.of(child), name, "folder" if is_folder else "file", hidden, missing, closed)


def open_plainly(target: Path) -> BinaryIO:
    return open(target, "rb", opener=lambda name, flags: os.open(name, flags | _OPEN_FLAGS))


def _read(target: Path, shown: FileText) -> None:
    found = target.stat()
    if not stat.S_ISREG(found.st_mode):
        shown.notice = "special"
        return
    shown.size = found.st_size
    if found.st_size > LARGEST_SHOWN_FILE:
        shown.notice = "too_large"
        return
    with open_plainly(target) as file:
        data = file.read(LARGEST_SHOWN_FILE)
    if b"\0" in data:
        shown.notice = "binary"
    else:
        shown.text = data.decode("utf-8-sig", "replace")


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
