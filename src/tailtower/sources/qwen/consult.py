"""Qwen Code with hooks, extensions and MCP servers off. A tool call ends the run before the tool starts."""

from tailtower.sources.recipes.consult import Consult

RECIPE = Consult(
    command=("qwen", "--safe-mode", "--chat-recording=false", "--approval-mode=default", "--max-tool-calls=0"),
    proven=True,
)
