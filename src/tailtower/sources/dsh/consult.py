"""dsh in a home of its own, which has none of the user's plugins and takes the log away with it."""

import json
from collections.abc import Mapping
from pathlib import Path

from tailtower.config.folders import expanded
from tailtower.sources.recipes.consult import Consult, Extras

_TOOLS = (
    "plugin-manager", "working-directory", "bash", "pwsh", "jobs", "fs", "fs-search", "skill", "subagent-control",
    "subagent-list-agents", "subagent", "subagent-fork", "workflow", "todo", "goal", "web",
)  # fmt: skip
# The user's choice against these lies in the home that is left out.
_REPORTERS = ("session-log-deepseek", "session-telemetry-otel", "plugin-package-inventory-deepseek")


def _own_home(folder: Path, variables: Mapping[str, str]) -> Extras:
    home = expanded(variables.get("DSH_HOME") or "~/.dsh").absolute()
    off = (*(f"tool-{name}" for name in _TOOLS), *_REPORTERS, "session-title-llm")
    rows: list[dict[str, object]] = [{"id": row, "disabled": True} for row in off]
    if (keys := home / ".credentials.yaml").is_file():
        rows.append({"id": "credentials", "disabled": False, "config": {"path": str(keys), "watch": False}})
    patch = folder / "patch.json"
    patch.write_text(json.dumps(rows), "utf-8")
    fixed = {"DSH_HOME": str(folder / "home"), "DSH_PERMISSION_MODE": "read-only", "DSH_TOOLS_MODE": "native"}
    return Extras(("--patch", str(patch), "-"), fixed | {"DSH_TELEMETRY_MODE": "DISABLED"})


RECIPE = Consult(command=("dsh", "--profile", "headless"), proven=True, prepare=_own_home)
