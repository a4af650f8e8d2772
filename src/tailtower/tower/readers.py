"""Complete records after a cursor, from a file that only grows: plain lines, or lines in zstd frames."""

import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

from msgspec import Struct

from tailtower.model.events import Damage
from tailtower.sources.source import Log

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LONGEST_LINE = 64 << 20
CHUNK = 128 << 10
SEAL_BYTES = 256
FRAME_MAGIC = b"\x28\xb5\x2f\xfd"


class Cursor(Struct, frozen=True, array_like=True):
    """`inner` counts the plain bytes already read of the frame at `offset`. `damaged` means amid counted damage."""

    offset: int = 0
    inner: int = 0
    damaged: bool = False


Records = list[bytes | Damage]


def open_log(path: str) -> BinaryIO:
    """The agent can still rename or delete the file meanwhile."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        share_all = 0x7  # FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE; open() leaves out the last.
        handle = _winapi.CreateFile(path, _winapi.GENERIC_READ, share_all, 0, _winapi.OPEN_EXISTING, 0, 0)
        return open(msvcrt.open_osfhandle(handle, os.O_RDONLY), "rb", buffering=0)
    return open(path, "rb", buffering=0)


def seal(file: BinaryIO, cursor: Cursor) -> str:
    """Differs if the file was replaced, or cut or rewritten before the cursor."""
    length = min(cursor.offset, SEAL_BYTES)
    file.seek(0)
    head = file.read(length)
    file.seek(cursor.offset - length)
    return f"{os.fstat(file.fileno()).st_ino}:{zlib.crc32(head + file.read(length))}"


def read_records(file: BinaryIO, log: Log, cursor: Cursor) -> Iterator[tuple[Records, Cursor]]:
    file.seek(cursor.offset)
    if log.format == "zstd":
        yield from _framed(file, cursor)
        return
    for records, consumed in _lines(iter(partial(file.read, CHUNK), b"")):
        yield records, Cursor(cursor.offset + consumed)


def _lines(chunks: Iterable[bytes]) -> Iterator[tuple[Records, int]]:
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


def _framed(file: BinaryIO, cursor: Cursor) -> Iterator[tuple[Records, Cursor]]:
    base, data, start, at_end = cursor.offset, b"", 0, False
    while True:
        size = _frame_size(data, start)
        if size is None and not at_end:
            more = file.read(max(CHUNK, len(data) - start))
            base, data, start, at_end = base + start, data[start:] + more, 0, not more
            continue
        if size is not None:
            try:
                for records, consumed in _lines(_inflate(memoryview(data)[start : start + size], cursor.inner)):
                    yield records, Cursor(base + start, cursor.inner + consumed)
            except zstd.ZstdError:
                pass
            else:
                start += size
                cursor = Cursor(base + start)
                yield [], cursor
                continue
        is_frame = FRAME_MAGIC.startswith(data[start : start + len(FRAME_MAGIC)])
        following = data.find(FRAME_MAGIC, start + 1)
        if size is None and is_frame and not _has_whole_frame(data, following):
            return  # Still being written.
        damage: Records = ["bad_frame"] if is_frame or not cursor.damaged else []
        start = following if following >= 0 else max(start + 1, len(data) - len(FRAME_MAGIC) + 1)
        cursor = Cursor(base + start, damaged=True)
        yield damage, cursor


def _frame_size(data: bytes, start: int) -> int | None:
    try:
        return zstd.get_frame_size(memoryview(data)[start:])
    except zstd.ZstdError:
        return None


def _has_whole_frame(data: bytes, start: int) -> bool:
    while start >= 0 and _frame_size(data, start) is None:
        start = data.find(FRAME_MAGIC, start + 1)
    return start >= 0


def _inflate(frame: bytes | memoryview, skip: int) -> Iterator[bytes]:
    """The frame's text after `skip` bytes, in bounded pieces. Its last line counts as ended."""
    inflater, last = zstd.ZstdDecompressor(), b"\n"
    while not inflater.eof:
        piece, frame = inflater.decompress(frame, CHUNK), b""
        if inflater.needs_input and not inflater.eof:
            raise zstd.ZstdError("the frame ends early")
        if len(piece) > skip:
            last = piece[skip:]
            yield last
        skip = max(0, skip - len(piece))
    if not last.endswith(b"\n"):
        yield b"\n"
