"""OpenCode over ACP. With no rules it asks nothing, so a preset brings its own."""

from tailtower.sources.opencode.rules import narrowed
from tailtower.sources.recipes.acp import Acp, Narrowing, Preset

_RULES = "OPENCODE_PERMISSION"
# An MCP server's tools are named server_tool. A subagent's requests do not come over ACP, so it would wait for ever.
_ASKING = {_RULES: '{"edit":"ask","bash":"ask","webfetch":"ask","*_*":"ask","task":"deny"}'}
_EDITING = {_RULES: '{"bash":"ask","webfetch":"ask","*_*":"ask","task":"deny"}'}

RECIPE = Acp(
    command=("opencode", "acp"),
    install="npm install -g opencode-ai",
    variables=("OPENCODE_*",),
    presets=(
        Preset("ask", "Ask first", "asks", "build", _ASKING),
        Preset("plan", "Plan", "plan", "plan", _ASKING),
        Preset("edits", "Accept edits", "edits", "build", _EDITING),
        Preset("full-access", "Full access", "bypass", "build"),
    ),
    narrowing=Narrowing(_RULES, ("debug", "config"), narrowed),
)
