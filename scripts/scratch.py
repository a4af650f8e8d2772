"""A home of their own for the scripts that make pictures, so that nothing of this account shows in one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory


@contextlib.contextmanager
def scratch_home() -> Iterator[Path]:
    """Of this process's variables only PATH stays, also afterwards."""
    search_path = os.environ["PATH"]
    with TemporaryDirectory() as home:
        os.environ.clear()
        os.environ.update(HOME=home, PATH=search_path)
        yield Path(home)
