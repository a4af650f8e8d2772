"""Where agents may be started."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from tailtower.config.folders import expanded
from tailtower.model.errors import BadRequestError, ForbiddenError
from tailtower.model.steering import Workspace
from tailtower.workspace.refs import Refs


def listed(allowed: Sequence[str], refs: Refs) -> list[Workspace]:
    folders = dict.fromkeys(str(folder) for folder in _resolved(allowed) if folder.is_dir())
    return [Workspace(refs.of(folder), folder) for folder in folders]


def admit(wanted: str, allowed: Sequence[str] | None, refs: Refs) -> Path:
    """The real folder that a path, a ref or `ref/below` names. With None for `allowed`, any folder will do."""
    first, _, below = wanted.partition("/")
    named = next((Path(one.path, below) for one in listed(allowed or (), refs) if one.ref == first), None)
    try:
        path = named or expanded(wanted)
        if not path.is_absolute():
            raise BadRequestError(f"the workspace {wanted!r} is not an absolute path")
        folder = path.resolve()
    except (ValueError, RuntimeError, OSError) as error:
        raise BadRequestError(f"the workspace is not a usable path: {error}") from None
    if not _is_within(folder, allowed):
        raise ForbiddenError(f"{folder} is not an allowed workspace: add it to control.workspaces and restart")
    if not folder.is_dir():
        raise BadRequestError(f"the workspace {folder} is not a folder")
    return folder


@lru_cache(maxsize=4096)
def seems_allowed(folder: str, allowed: tuple[str, ...] | None) -> bool:
    """Quick enough for every listed session. Links may have changed since, so an action still needs `admit`."""
    try:
        return _is_within(Path(folder).resolve(), allowed)
    except (ValueError, RuntimeError, OSError):
        return False


def _is_within(folder: Path, allowed: Sequence[str] | None) -> bool:
    return allowed is None or any(folder.is_relative_to(root) for root in _resolved(allowed))


def _resolved(allowed: Sequence[str]) -> list[Path]:
    paths = (expanded(folder) for folder in allowed)
    return [path.resolve() for path in paths if path.is_absolute()]
