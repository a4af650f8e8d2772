"""Claude Code with tools, MCP servers and hooks off. Plan mode would still run hooks and allowed commands."""

from tailtower.sources.recipes.consult import Consult

RECIPE = Consult(
    command=("claude", "--tools", "", "--strict-mcp-config", "--safe-mode", "--no-session-persistence", "--print"),
    fork=("--resume={id}", "--fork-session"),
    proven=True,
)
