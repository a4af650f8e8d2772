"""Finding and starting other programs, which Windows does by rules of its own."""

import errno
import os
import re
import shutil
import sys
from collections.abc import Sequence

_BATCH = (".bat", ".cmd")
_COMMAND_SIGNS = re.compile(r"[&|<>^%\r\n]")


def program_path(name: str, path: str | None = None) -> str | None:
    """The absolute path of a program, looked for in `path` or else in PATH."""
    found = _on_windows(name, path) if sys.platform == "win32" else shutil.which(name, path=path)
    return found and os.path.abspath(found)


def _on_windows(name: str, path: str | None) -> str | None:
    """`shutil.which` would look in the current folder first, which may be a stranger's repository."""
    folders = [""] if os.path.dirname(name) else filter(None, (path or os.environ.get("PATH", "")).split(os.pathsep))
    # Beside each `.cmd`, npm leaves a shell script with no suffix, which Windows cannot start.
    suffixes = (".com", ".exe", *_BATCH)
    names = [name] if name.lower().endswith(suffixes) else [name + suffix for suffix in suffixes]
    return next(filter(os.path.isfile, (os.path.join(folder, one) for folder in folders for one in names)), None)


def startable(command: Sequence[str]) -> Sequence[str]:
    """The command, unless cmd.exe would act on a part of it. It runs every `.cmd`, and no quoting holds there."""
    is_batch = sys.platform == "win32" and command[0].lower().endswith(_BATCH)
    if is_batch and (sign := _COMMAND_SIGNS.search(" ".join(command))):
        cause = f"{os.path.basename(command[0])} is a batch file, and cannot be given {sign[0]!r} in its command line"
        raise OSError(errno.EINVAL, cause)
    return command
