"""Gemini CLI over ACP."""

from tailtower.sources.recipes.acp import Acp, Preset

RECIPE = Acp(
    command=("gemini", "--acp"),
    install="npm install -g @google/gemini-cli",
    variables=("GEMINI_*", "GOOGLE_*"),
    presets=(
        Preset("default", "Ask first", "asks", "default"),
        Preset("plan", "Plan", "plan", "plan"),
        Preset("autoEdit", "Accept edits", "edits", "autoEdit"),
        Preset("yolo", "Full access", "bypass", "yolo"),
    ),
    home="GEMINI_CLI_HOME",
    title_is_command=True,
)
