"""Keeps a benchmark, and all that it starts, away from the user's own logs, settings and keys."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def scratch_home() -> Iterator[Path]:
    """A new home folder. Of this process's environment, only PATH is kept."""
    search_path = os.environ["PATH"]
    with TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        os.environ.clear()
        os.environ.update(HOME=str(home), PATH=search_path, LANG="C.UTF-8")
        yield home
