"""Files that only grow, by zstd frames of whole lines."""

import sys
from collections.abc import Iterator
from typing import BinaryIO

from tailtower.sources import files
from tailtower.sources.files import Records, split_lines
from tailtower.tower.readers.appended import Lines, LinesReader
from tailtower.tower.readers.base import Cursor, Stamp

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FRAME_MAGIC = b"\x28\xb5\x2f\xfd"
USUAL_INFLATION = 8
DAMAGED = "damaged"


class Frames(Lines):
    """A cursor's `inner` counts the plain bytes read of the frame at `offset`. Amid counted damage it has a `key`."""

    def records(self, cursor: Cursor) -> Iterator[tuple[Records, Cursor]]:
        self.file.seek(cursor.offset)
        return _framed(self.file, cursor)

    @staticmethod
    def end_of(cursor: Cursor) -> int:
        return cursor.offset


class FramesReader(LinesReader):
    opened_type = Frames

    def unread(self, stamp: Stamp, cursor: Cursor) -> int:
        return super().unread(stamp, cursor) * USUAL_INFLATION


def _framed(file: BinaryIO, cursor: Cursor) -> Iterator[tuple[Records, Cursor]]:
    base, data, start, at_end = cursor.offset, b"", 0, False
    while True:
        size = _frame_size(data, start)
        if size is None and not at_end:
            more = file.read(max(files.CHUNK, len(data) - start))
            base, data, start, at_end = base + start, data[start:] + more, 0, not more
            continue
        if size is not None:
            try:
                for records, consumed in split_lines(_inflate(memoryview(data)[start : start + size], cursor.inner)):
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
        damage: Records = ["bad_frame"] if is_frame or cursor.key != DAMAGED else []
        start = following if following >= 0 else max(start + 1, len(data) - len(FRAME_MAGIC) + 1)
        cursor = Cursor(base + start, key=DAMAGED)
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
        piece, frame = inflater.decompress(frame, files.CHUNK), b""
        if inflater.needs_input and not inflater.eof:
            raise zstd.ZstdError("the frame ends early")
        if len(piece) > skip:
            last = piece[skip:]
            yield last
        skip = max(0, skip - len(piece))
    if not last.endswith(b"\n"):
        yield b"\n"
