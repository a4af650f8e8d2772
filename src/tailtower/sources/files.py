"""Reading an agent's files without getting in its way."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

from tailtower.model.events import Damage

LONGEST_LINE = 64 << 20
LARGEST_DOCUMENT = 4 * LONGEST_LINE
CHUNK = 128 << 10

Records = list[bytes | Damage]


def open_shared(path: str | os.PathLike[str]) -> BinaryIO:
    """The agent can still rename or delete the file meanwhile."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        share_all = 0x7  # FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE; open() leaves out the last.
        handle = _winapi.CreateFile(os.fspath(path), _winapi.GENERIC_READ, share_all, 0, _winapi.OPEN_EXISTING, 0, 0)
        return open(msvcrt.open_osfhandle(handle, os.O_RDONLY), "rb", buffering=0)
    return open(path, "rb", buffering=0)


def regular_file(path: str | os.PathLike[str]) -> os.stat_result | None:
    """None for a missing file, and for one whose opening could hang, such as a FIFO."""
    try:
        found = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found if stat.S_ISREG(found.st_mode) else None


def chunks_of(file: BinaryIO, offset: int) -> Iterator[bytes]:
    file.seek(offset)
    return iter(partial(file.read, CHUNK), b"")


def split_lines(chunks: Iterable[bytes]) -> Iterator[tuple[Records, int]]:
    """Lines, with the bytes consumed so far. An unterminated last line is held back."""
    held: list[bytes] = []
    held_length = seen = 0
    for chunk in chunks:
        lines = io.BytesIO(chunk).readlines()  # Splits on \n alone, and faster than split does.
        rest = b"" if chunk.endswith(b"\n") else lines.pop()
        seen += len(chunk)
        if lines:
            records: Records = [*lines]
            if held_length:
                records[0] = "too_long" if held_length + len(lines[0]) > LONGEST_LINE else b"".join([*held, lines[0]])
            held, held_length = [], 0
            yield records, seen - len(rest)
        held_length += len(rest)
        if held_length <= LONGEST_LINE:
            held.append(rest)
