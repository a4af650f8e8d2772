"""Gemini CLI in a home of its own, which has no hooks, servers or allow rules and takes the log away with it."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from tailtower.config.folders import expanded
from tailtower.sources.recipes.consult import Consult, Extras

_SIGN_IN_FILES = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env")
_OFF = {
    "tools": {"core": [], "useRipgrep": False},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


def _own_home(folder: Path, variables: Mapping[str, str]) -> Extras:
    """It keeps the user's way to sign in, and the model."""
    usual = expanded(variables.get("GEMINI_CLI_HOME") or "~").absolute() / ".gemini"
    own = folder / ".gemini"
    (own / "policies").mkdir(parents=True)
    (own / "policies" / "deny.toml").write_text(_DENY_ALL, "utf-8")
    path = usual / "settings.json"
    settings = json.loads(_STRING_OR_COMMENT.sub(r"\1", path.read_text("utf-8-sig"))) if path.exists() else {}
    kept = {"security": {"auth": settings.get("security", {}).get("auth", {})}, "model": settings.get("model", {})}
    (own / "settings.json").write_text(json.dumps(kept | _OFF), "utf-8")
    for name in _SIGN_IN_FILES:
        if (usual / name).is_file():
            (own / name).write_bytes((usual / name).read_bytes())
    return Extras(variables={"GEMINI_CLI_HOME": str(folder), "NO_BROWSER": "true"})


RECIPE = Consult(command=("gemini", "--skip-trust", "--approval-mode=default"), proven=True, prepare=_own_home)
