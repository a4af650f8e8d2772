"""Where tailtower keeps its own files, which only their owner can read."""

import os
import sys
from pathlib import Path

NAME = "tailtower"


def config_dir() -> Path:
    if chosen := os.environ.get("TAILTOWER_CONFIG_DIR"):
        return Path(chosen).expanduser().absolute()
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
        os.replace(draft, target)
    except BaseException:
        os.unlink(draft)
        raise
