"""Codex over ACP, through its adapter."""

from tailtower.sources.recipes.acp import Acp, Preset

RECIPE = Acp(
    command=("codex-acp",),
    install="npm install -g @agentclientprotocol/codex-acp",
    variables=("OPENAI_*", "CODEX_HOME", "CODEX_PATH", "CODEX_API_KEY", "CODEX_CA_CERTIFICATE", "CODEX_SQLITE_HOME"),
    presets=(
        Preset("read-only", "Ask first", "asks", "read-only"),
        Preset("workspace-write", "Accept edits", "edits", "workspace-write"),
        Preset("agent", "Auto-review", "reviewer", "agent"),
        Preset("agent-full-access", "Full access", "bypass", "agent-full-access"),
    ),
    home="CODEX_HOME",
    helpers=("codex-code-mode-host",),
)
