"""Qwen Code over ACP."""

from tailtower.sources.recipes.acp import Acp, Preset

RECIPE = Acp(
    command=("qwen", "--acp"),
    install="npm install -g @qwen-code/qwen-code",
    # It takes its provider from OPENAI_*, whoever that is.
    variables=("QWEN_*", "DASHSCOPE_*", "BAILIAN_*", "OPENAI_*"),
    presets=(
        Preset("default", "Ask first", "asks", "default"),
        Preset("plan", "Plan", "plan", "plan"),
        Preset("auto-edit", "Accept edits", "edits", "auto-edit"),
        Preset("auto", "Auto-review", "reviewer", "auto"),
        Preset("yolo", "Full access", "bypass", "yolo"),
    ),
    home="QWEN_HOME",
    tools="tailtower.sources.qwen.calls:TOOLS",
    shunned=("restore_previous",),
)
