"""Claude Code over ACP, through its adapter."""

from tailtower.sources.recipes.acp import Acp, Preset

RECIPE = Acp(
    command=("claude-agent-acp",),
    install="npm install -g @agentclientprotocol/claude-agent-acp",
    # Not CLAUDE_*: a running Claude Code marks its own tools' processes with some of those.
    variables=(
        "ANTHROPIC_*",
        "CLAUDE_CONFIG_DIR",
        "CLAUDE_CODE_EXECUTABLE",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "CLAUDE_CODE_USE_*",
        "CLAUDE_CODE_SKIP_*",
        "CLAUDE_CODE_DISABLE_*",
        "CLAUDE_CODE_ENABLE_*",
        "CLAUDE_CODE_MAX_*",
        "CLAUDE_CODE_CLIENT_*",
        "CLAUDE_CODE_SUBAGENT_MODEL",
        "CLAUDE_CODE_GIT_BASH_PATH",
        "CLAUDE_CODE_SHELL",
        "CLAUDE_CODE_TMPDIR",
        "DISABLE_*",
        "API_TIMEOUT_MS",
    ),
    presets=(
        Preset("default", "Ask first", "asks", "default"),
        Preset("plan", "Plan", "plan", "plan"),
        Preset("acceptEdits", "Accept edits", "edits", "acceptEdits"),
        Preset("auto", "Auto-review", "reviewer", "auto"),
        Preset("bypassPermissions", "Full access", "bypass", "bypassPermissions"),
    ),
    home="CLAUDE_CONFIG_DIR",
    tools="tailtower.sources.transcript.tools:TOOLS",
)
