"""qodercli with tools, MCP servers and hooks off. It needs a login, so this has been run on a stand-in only."""

import json
from collections.abc import Mapping
from pathlib import Path

from tailtower.sources.recipes.consult import Consult, Extras


def _without_hooks(folder: Path, variables: Mapping[str, str]) -> Extras:
    settings = folder / "settings.json"
    settings.write_text(json.dumps({"disableAllHooks": True}), "utf-8")
    return Extras(("--settings", str(settings)))


RECIPE = Consult(
    # `--tools` takes every word up to the next flag.
    command=("qodercli", "--tools", "", "-p", "--strict-mcp-config", "--no-session-persistence"),
    fork=("--resume", "{id}", "--fork-session"),
    prepare=_without_hooks,
)
