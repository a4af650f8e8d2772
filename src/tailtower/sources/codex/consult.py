"""Codex in its read-only sandbox, without the things that run outside it: hooks, MCP servers and allow rules."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path

from tailtower.config.folders import expanded
from tailtower.sources.parsing import text_at
from tailtower.sources.recipes.consult import Consult, Extras

_FEATURES = (
    "hooks", "plugins", "apps", "shell_tool", "unified_exec", "shell_snapshot", "multi_agent", "memories", "goals",
    "browser_use", "computer_use", "image_generation", "view_image",
)  # fmt: skip
_SETTINGS = ("approval_policy=never", "notify=[]", "web_search=disabled", *(f"features.{f}=false" for f in _FEATURES))


def _without_servers(folder: Path, variables: Mapping[str, str]) -> Extras:
    """No switch turns all MCP servers off, and ignoring the config would lose the user's provider."""
    path = expanded(variables.get("CODEX_HOME") or "~/.codex") / "config.toml"
    config = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    off = ",".join(
        f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in config.get("mcp_servers", ())
    )
    provider = config.get("model_providers", {}).get(config.get("model_provider"), {})
    return Extras(("-c", f"mcp_servers={{{off}}}"), passed=(text_at(provider, "env_key"),))


RECIPE = Consult(
    command=(
        *("codex", "exec", "--ephemeral", "--sandbox=read-only", "--ignore-rules", "--skip-git-repo-check"),
        *(word for setting in _SETTINGS for word in ("-c", setting)),
    ),
    proven=True,
    prepare=_without_servers,
)
