"""Where tailtower keeps its own files, which only their owner can read."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

NAME = "tailtower"
# macOS allows the fewest bytes.
LONGEST_SOCKET_PATH = 103
REPLACE_PAUSES = (0.01, 0.04, 0.15, 0.4)


def expanded(typed: str | Path) -> Path:
    """As in a shell, `~name` stays as it is if no account has that name. `Path.expanduser` would raise."""
    return Path(os.path.expanduser(typed))


def config_dir() -> Path:
    if chosen := os.environ.get("TAILTOWER_CONFIG_DIR"):
        return expanded(chosen).absolute()
    # Not platformdirs' choice: on macOS, people look for a command's config in ~/.config.
    base = Path(os.environ.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".config") / NAME


def config_path() -> Path:
    return config_dir() / "config.toml"


def cache_dir() -> Path:
    import platformdirs

    return platformdirs.user_cache_path(NAME, appauthor=False)


def data_dir() -> Path:
    import platformdirs

    return platformdirs.user_data_path(NAME, appauthor=False)


def read_token_path() -> Path:
    return data_dir() / "read-token"


def private_dir(path: Path) -> Path:
    """Creates one of tailtower's own folders, or closes it to other users if it was open."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    return path


@contextlib.contextmanager
def short_path(path: Path) -> Iterator[str]:
    """A name for a Unix socket that is short enough to bind or connect to."""
    if len(os.fsencode(path)) <= LONGEST_SOCKET_PATH:
        yield str(path)
        return
    import tempfile

    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # TMPDIR may be long too.
        os.symlink(path.parent, link := os.path.join(short, "to"))
        yield os.path.join(link, path.name)


def write_private(path: Path, data: bytes, durable: bool = True) -> None:
    """Replaces the file in one step. A link stays a link, and a folder that exists keeps its mode."""
    import tempfile

    target = Path(os.path.realpath(path))
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(descriptor)
        _replace(draft, target)
    except BaseException:
        os.unlink(draft)
        raise


def rewrite(path: Path, data: bytes, new_mode: int = 0o600) -> None:
    """For a file that is not tailtower's own: it keeps its mode."""
    mode = path.stat().st_mode if path.exists() else new_mode
    write_private(path, data)
    path.chmod(mode)


def _replace(draft: str, target: Path) -> None:
    """Windows refuses while any program has the file open, as a reader or a virus scanner has for a moment."""
    for pause in REPLACE_PAUSES if sys.platform == "win32" else ():
        with contextlib.suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(pause)
    return os.replace(draft, target)
