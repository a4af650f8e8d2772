"""Files that only grow, by lines."""

import contextlib
import os
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from tailtower.sources.files import Records, chunks_of, open_shared, split_lines
from tailtower.sources.source import Log
from tailtower.tower.readers.base import Cursor, Reader

SEAL_BYTES = 256


class Lines:
    """A cursor's `offset` is in bytes."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    def seal(self, cursor: Cursor) -> str:
        file, length = self.file, min(cursor.offset, SEAL_BYTES)
        file.seek(0)
        head = file.read(length)
        file.seek(cursor.offset - length)
        return f"{os.fstat(file.fileno()).st_ino}:{zlib.crc32(head + file.read(length))}"

    def records(self, cursor: Cursor) -> Iterator[tuple[Records, Cursor]]:
        for records, consumed in split_lines(chunks_of(self.file, cursor.offset)):
            yield records, Cursor(cursor.offset + consumed)


class LinesReader(Reader):
    opened_type = Lines

    @contextlib.contextmanager
    def open(self, log: Log) -> Iterator[Lines]:
        with open_shared(log.path) as file:
            yield self.opened_type(file)
