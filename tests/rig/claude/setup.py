"""Makes a scratch home look as if Claude Code had been set up in it."""

import json
import os
import shutil
from pathlib import Path

from tests import needs
from tests.rig.slow import SlowCommand

KEY = "made-up-key-that-opens-nothing-at-all"
RETRIES = 1
NOBODY = 65534


def prepare_home(rig):
    if (rig.home / ".claude.json").exists():
        return
    state = {
        "hasCompletedOnboarding": True,
        "theme": "dark",
        # It remembers a key by its last 20 characters.
        "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
        "projects": {str(rig.workspace): {"hasTrustDialogAccepted": True}},
    }
    settings = {
        "skipDangerousModePermissionPrompt": True,
        "permissions": {"allow": [f"Bash({SlowCommand.FOLDER}/*)"]},
    }
    (rig.home / ".claude").mkdir(exist_ok=True)
    (rig.home / ".claude.json").write_text(json.dumps(state))
    (rig.home / ".claude" / "settings.json").write_text(json.dumps(settings))


def variables(rig):
    return {
        "ANTHROPIC_BASE_URL": rig.model.url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",
        "CLAUDE_CODE_MAX_RETRIES": str(RETRIES),
        "CLAUDE_CODE_TMPDIR": str(rig.temp),
        # The default models get no todo tool without these.
        "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
        "CLAUDE_CODE_ENABLE_TASKS": "0",
    }


def unprivileged(rig, program):
    """The command that starts `program` as an ordinary user. Claude Code gives root no bypass mode."""
    if os.geteuid():
        return [program]
    # The checkout may lie in a folder that only root can enter.
    copy = Path(shutil.copy(program, rig.folder))
    for path in (rig.folder, *rig.folder.rglob("*")):
        os.lchown(path, NOBODY, NOBODY)
    setpriv = needs.program("setpriv", package="util-linux")
    return [setpriv, f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", copy]
