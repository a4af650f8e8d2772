"""Files that only grow, by lines."""

import contextlib
import os
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from tailtower.sources.files import Records, chunks_of, open_shared, split_lines
from tailtower.sources.source import Log
from tailtower.tower.readers.base import Cursor, Reader, Stamp

SEAL_BYTES = 256
LONG_LINE = 256 << 10


class Lines:
    """A cursor's `offset` is in bytes. `inner` is how much of a long unfinished line has been searched for its end."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    def seal(self, cursor: Cursor) -> str:
        file, end = self.file, self.end_of(cursor)
        length = min(end, SEAL_BYTES)
        file.seek(0)
        head = file.read(length)
        file.seek(end - length)
        tail = file.read(length)
        return f"{os.fstat(file.fileno()).st_ino}:{zlib.crc32(head + tail)}" if len(tail) == length else ""

    def records(self, cursor: Cursor) -> Iterator[tuple[Records, Cursor]]:
        offset = cursor.offset
        if not cursor.inner or any(b"\n" in chunk for chunk in chunks_of(self.file, self.end_of(cursor))):
            for records, consumed in split_lines(chunks_of(self.file, offset)):
                cursor = Cursor(offset + consumed)
                yield records, cursor
        if (unfinished := self.file.tell() - cursor.offset) > LONG_LINE:
            yield [], Cursor(cursor.offset, unfinished)

    @staticmethod
    def end_of(cursor: Cursor) -> int:
        """How far into the file the cursor has looked."""
        return cursor.offset + cursor.inner


class LinesReader(Reader):
    opened_type = Lines

    @contextlib.contextmanager
    def open(self, log: Log) -> Iterator[Lines]:
        with open_shared(log.path) as file:
            yield self.opened_type(file)

    def unread(self, stamp: Stamp, cursor: Cursor) -> int:
        return stamp.size - self.opened_type.end_of(cursor)
