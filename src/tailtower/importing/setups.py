"""Where the other tools keep their files."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from tailtower.model.errors import NotFoundError

Tool = Literal["agenttail", "agent-connect"]
AGENTTAIL_FILES = ("roots", "redact", "nicknames", "control")


class Setup(NamedTuple):
    """`files` are by their role. A set-up that was named by its path has no `variables`."""

    tool: Tool
    files: Mapping[str, Path]
    variables: Mapping[str, str]

    @property
    def place(self) -> str:
        paths = list(self.files.values())
        is_folder = len(paths) > 1 and len({path.parent for path in paths}) == 1
        return str(paths[0].parent) if is_folder else ", ".join(map(str, paths))

    def variable(self, name: str) -> str | None:
        """One of agenttail's, which have two prefixes."""
        return self.variables.get(f"AGENTTAIL_{name}", self.variables.get(f"DSH_{name}")) or None


def find_setups() -> list[Setup]:
    """Those that exist. No file is opened."""
    return _existing(_usual())


def chosen_setups(source: str | None) -> list[Setup]:
    """By a tool's name, a folder or a file; with None, all."""
    named = [one for one in _usual() if source is None or one.tool == source.strip().lower().replace("_", "-")]
    if source is not None and not named:
        return _at(Path(os.path.abspath(os.path.expanduser(source))))
    if found := _existing(named):
        return found
    places = " or ".join(f"{one.tool} in {one.place}" for one in named)
    raise NotFoundError(f"found no set-up of {places}; give its path")


def _usual() -> list[Setup]:
    variables, home = os.environ, Path.home()
    if sys.platform == "win32":
        base = variables.get("APPDATA") or home / "AppData" / "Roaming"
    else:
        base = variables.get("XDG_CONFIG_HOME") or home / ".config"
    folder, files = Path(variables.get("AGENTTAIL_CONFIG_DIR") or Path(base, "agenttail")), dict[str, Path]()
    agenttail = Setup("agenttail", files, variables)
    for role in AGENTTAIL_FILES:
        files[role] = Path(agenttail.variable(f"{role.upper()}_FILE") or folder / f"{role}.json").absolute()
    moved = variables.get("AGENT_CONNECT_CONFIG_DIR") or variables.get("CC_ROUTER_CONFIG_DIR")
    folders = [moved] if moved else [str(home / ".agent-connect"), str(home / ".cc-connect-router")]
    paths = [Path(one, "config.toml").absolute() for one in folders]
    config = next(filter(os.path.lexists, paths), paths[0])
    return [agenttail, Setup("agent-connect", {"config": config}, variables)]


def _at(path: Path) -> list[Setup]:
    if not path.exists():
        raise NotFoundError(f"{path} does not exist; give agenttail, agent-connect, or the folder or file of either")
    if path.is_dir():
        agenttail = Setup("agenttail", {role: path / f"{role}.json" for role in AGENTTAIL_FILES}, {})
        found = _existing([agenttail, Setup("agent-connect", {"config": path / "config.toml"}, {})])
    elif ".toml" in path.name.lower():
        found = [Setup("agent-connect", {"config": path}, {})]
    else:
        found = [Setup("agenttail", {role: path}, {}) for role in AGENTTAIL_FILES if role in path.name.lower()][:1]
    if not found:
        raise NotFoundError(f"{path} neither is nor holds config.toml, {'.json, '.join(AGENTTAIL_FILES)}.json")
    return found


def _existing(setups: list[Setup]) -> list[Setup]:
    present = ({role: path for role, path in one.files.items() if os.path.lexists(path)} for one in setups)
    return [one._replace(files=files) for one, files in zip(setups, present, strict=True) if files]
