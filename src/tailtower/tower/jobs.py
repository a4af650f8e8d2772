"""The output of background jobs, read from the file that each writes to."""

import codecs
import os
import re

from tailtower.model.session import JobOutput
from tailtower.sources.files import open_shared
from tailtower.sources.source import Source
from tailtower.workspace.reach import Reach, is_local_path, real

# Well over what is shown, so that the privacy door sees how the shown part begins.
TAIL_BYTES = 32 << 10
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LAST_WORD = re.compile(r"\S*")


def read_job_output(source: Source, reach: Reach, named: str, running: bool) -> JobOutput | None:
    """None unless the path, which comes from a log, leads to a regular file that is the agent's or the workspace's."""
    if not is_local_path(named) or not os.path.isfile(named):
        return None
    path = real(named)
    if not (source.owns_output(path) or reach.resolve(named)):
        return None
    try:
        with open_shared(path) as file:
            encoding = _UTF16.get(file.read(2), "utf-8")  # Windows PowerShell redirects in UTF-16.
            file.seek(max(0, os.fstat(file.fileno()).st_size - TAIL_BYTES) & ~1)
            text = file.read(TAIL_BYTES + 1).decode(encoding, "replace").removeprefix("\ufeff")
    except OSError:
        return None
    if running and (unfinished := _LAST_WORD.match(text[::-1])):
        text = text[: len(text) - unfinished.end()]  # It may be the first half of a key, which no rule would know.
    return JobOutput(str(path), text)
