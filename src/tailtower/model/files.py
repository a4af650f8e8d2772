"""A session's files. A masked name opens nothing, so each file and folder has an opaque `ref`."""

from typing import Annotated, Literal

from msgspec import Struct

from tailtower.model.text import Clip, Id, Moment

LARGEST_SHOWN_FILE = 2 << 20


class Where(Struct, frozen=True):
    """A `ref`, or a path that is absolute or relative to the workspace. Neither means the workspace itself."""

    ref: str | None = None
    path: str | None = None


class TouchedFile(Struct):
    """A file that the session edited, failed to edit or deleted. `seq` is that of its last successful change.

    `folders` are the refs of the folders that lead to it, outermost first, and empty if it is under no root.
    """

    ref: Id
    path: str
    folders: list[Id]
    edits: int
    failures: int
    deleted: bool
    last: Moment
    seq: int | None


class Node(Struct):
    """`missing` is known only from the log. `closed` may not be opened. `hidden` is a dot, build or ignored name."""

    ref: Id
    name: str
    kind: Literal["file", "folder"]
    hidden: bool = False
    missing: bool = False
    closed: bool = False


class SessionFiles(Struct):
    """`roots` are the workspace, if known, then those in config. A `touched_only` workspace lists no other files."""

    roots: list[Node]
    touched_only: bool
    touched: list[TouchedFile]


class Folder(Struct):
    """All of it: folders first, then by name."""

    ref: Id
    nodes: list[Node]


class FileText(Struct):
    """A file as it is on disk now, or a `notice` of why it is not shown."""

    ref: Id
    path: str
    text: Annotated[str, Clip(LARGEST_SHOWN_FILE)] | None = None
    notice: Literal["missing", "too_large", "binary", "special", "unreadable"] | None = None
    size: int | None = None
