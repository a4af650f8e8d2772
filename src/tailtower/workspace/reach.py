"""Which files may be read on a log's word."""

import os
from collections.abc import Iterable
from pathlib import Path

from tailtower.config.folders import cache_dir, config_dir, data_dir

CREDENTIAL_FOLDERS = frozenset((".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", "gcloud", ".aliyun", ".oci"))


def is_local_path(path: str) -> bool:
    """Touching a UNC path would send this user's credentials to the host that it names."""
    return os.path.isabs(path) and path[:2].replace("\\", "/") != "//" and "\0" not in path


def resolved_file(path: str) -> Path | None:
    """Where a path leads, if that is a regular file."""
    return Path(os.path.realpath(path)) if is_local_path(path) and os.path.isfile(path) else None


def in_workspace(path: Path, cwd: str | None, agent_folders: Iterable[Path]) -> bool:
    """A session in the home folder or above it has no workspace in this sense."""
    if not cwd or not is_local_path(cwd):
        return False
    workspace = Path(os.path.realpath(cwd))
    private = (*agent_folders, config_dir(), cache_dir(), data_dir())
    return (
        path.is_relative_to(workspace)
        and not Path.home().resolve().is_relative_to(workspace)
        and CREDENTIAL_FOLDERS.isdisjoint(path.parts)
        and not any(path.is_relative_to(folder.resolve()) for folder in private)
    )
