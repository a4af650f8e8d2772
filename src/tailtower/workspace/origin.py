"""What makes a project on one machine the same as a project on another."""

import os
import re
from pathlib import Path

from tailtower.workspace.git_files import start_of

LARGEST_CONFIG = 1 << 20
_ORIGIN = re.compile(r'\[remote "origin"\][^[]*?\burl[ \t]*=[ \t]*"?([^\s"]+)')
_ADDRESS = re.compile(r"(?:\w+://(?:.*@)?([\w.-]+)(?::\d+)?/|(?:[^/]*@)?([\w.-]{2,}):(?!//))/*([^?#]+?)(?:\.git)?/*")


def identity_of(root: str) -> str | None:
    """Its repository's origin, without credentials, or else its folder. Two home folders are never one project."""
    if origin := _origin(root):
        return origin
    folder, home = Path(root), Path.home()
    if home.is_relative_to(folder):
        return None
    return f"~/{folder.relative_to(home).as_posix()}" if folder.is_relative_to(home) else root


def _origin(root: str) -> str | None:
    remote = _ORIGIN.search(start_of(os.path.join(root, ".git", "config"), LARGEST_CONFIG))
    address = remote and _ADDRESS.fullmatch(remote[1][:1000])
    return f"{address[1] or address[2]}/{address[3]}".lower() if address else None
