"""Which files may be read for a session. Every path here comes from a log or a request."""

import os
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from tailtower.config.folders import cache_dir, config_dir, data_dir

CREDENTIAL_FOLDERS = frozenset(
    (".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".aliyun", ".oci", ".password-store")
)
CREDENTIAL_FOLDERS_IN_HOME = (
    ".config/gcloud",
    ".config/gh",
    ".config/op",
    "AppData/Roaming/gcloud",
    "Library/Keychains",
)
# Their files are the kernel's, and hold other processes' environments.
SYSTEM_FOLDERS = ("/proc", "/sys", "/dev")


def is_local_path(path: str) -> bool:
    """Touching a UNC path would send this user's credentials to the host that it names."""
    if sys.platform == "win32" and path[1:2] != ":":  # Without a drive there are other ways to one, such as \??\UNC.
        return False
    return os.path.isabs(path) and path[:2].replace("\\", "/") != "//" and "\0" not in path


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


class Reach:
    """The workspace and the roots in config, less agents' folders, tailtower's own and those of credentials.

    A workspace that is the home folder or above is `touched_only`: it offers just the files that the agent edited.
    """

    def __init__(
        self, workspace: str | None, roots: Iterable[str], agent_folders: Iterable[Path], touched: Collection[str]
    ) -> None:
        home = Path.home()
        self.workspace = os.path.normpath(workspace) if workspace and is_local_path(workspace) else None
        self._real_workspace = real(self.workspace) if self.workspace else None
        self.touched_only = self._real_workspace is not None and real(home).is_relative_to(self._real_workspace)
        self._touched = touched
        whole_workspace = [] if self.touched_only or self._real_workspace is None else [self._real_workspace]
        self._roots = [*whole_workspace, *map(real, roots)]
        own = (config_dir(), cache_dir(), data_dir(), *(home / name for name in CREDENTIAL_FOLDERS_IN_HOME))
        self._private = [_folded(real(folder)) for folder in (*agent_folders, *own, *map(Path, SYSTEM_FOLDERS))]

    def resolve(self, path: str) -> Path | None:
        """Where a path leads, if that may be read."""
        if not is_local_path(path):
            return None
        target = real(path)
        if self.is_private(target):
            return None
        if any(map(target.is_relative_to, self._roots)):
            return target
        if (
            self.workspace
            and self._real_workspace
            and path in self._touched
            and Path(path).is_relative_to(self.workspace)
        ):
            # The file itself, and not what a link in its place leads to.
            return target if target == self._real_workspace / Path(path).relative_to(self.workspace) else None
        return None

    def is_private(self, target: Path) -> bool:
        folded = _folded(target)
        return not CREDENTIAL_FOLDERS.isdisjoint(folded.parts) or any(map(folded.is_relative_to, self._private))


def _folded(path: Path) -> Path:
    """On macOS, `.SSH` opens `.ssh`."""
    return Path(str(path).casefold())
