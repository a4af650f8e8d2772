"""Reading the small files in `.git`, which an agent may have written."""

import os

from tailtower.workspace.reach import is_local_path


def start_of(path: str, characters: int) -> str:
    """Empty for what is not a regular file of this machine, or cannot be read."""
    if not is_local_path(path) or not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(characters)
    except OSError:
        return ""
