"""A reader for each format of log. It gives complete records after a cursor."""

from functools import cache

from tailtower.sources.source import Format, Source
from tailtower.tower.readers.appended import LinesReader
from tailtower.tower.readers.base import Reader


@cache
def reader_for(source: Source, log_format: Format) -> Reader:
    if log_format == "zstd":
        from tailtower.tower.readers.frames import FramesReader

        return FramesReader(source)
    if log_format == "document":
        from tailtower.tower.readers.document import DocumentReader

        return DocumentReader(source)
    if log_format == "database":
        from tailtower.tower.readers.database import DatabaseReader

        return DatabaseReader(source)
    return LinesReader(source)
