"""Files that are rewritten whole. Each version is split into records once, and the last few are kept."""

import contextlib
import time
import zlib
from collections.abc import Iterator
from functools import lru_cache

from tailtower.sources.files import LARGEST_DOCUMENT, Records, open_shared
from tailtower.sources.source import Log, Source
from tailtower.tower.readers.base import Cursor, NotReadyError, Reader, Stamp

REWRITE_SECONDS = 5
BATCH_RECORDS = 20


class Document:
    """A cursor's `offset` counts records."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def seal(self, cursor: Cursor) -> str:
        checksum = 0
        for record in self._records[: cursor.offset]:
            checksum = zlib.crc32(record if isinstance(record, bytes) else record.encode(), checksum)
        return str(checksum)

    def records(self, cursor: Cursor) -> Iterator[tuple[Records, Cursor]]:
        for start in range(cursor.offset, len(self._records), BATCH_RECORDS):
            batch = self._records[start : start + BATCH_RECORDS]
            yield batch, Cursor(start + len(batch))


class DocumentReader(Reader):
    def open(self, log: Log) -> contextlib.nullcontext[Document]:
        return contextlib.nullcontext(_split(self.source, log.path, self.stamp(log) or Stamp()))

    def unread(self, stamp: Stamp, cursor: Cursor) -> int:
        return stamp.size


@lru_cache(2)
def _split(source: Source, path: str, stamp: Stamp) -> Document:
    if stamp.size > LARGEST_DOCUMENT:
        return Document(["too_long"])
    with open_shared(path) as file:
        data = file.read()
    try:
        return Document([*source.split_document(data)])
    except (ValueError, RecursionError):
        if abs(time.time() - stamp.modified / 1e9) < REWRITE_SECONDS:
            raise NotReadyError from None
        return Document(["malformed"])
