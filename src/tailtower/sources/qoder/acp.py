"""qodercli over ACP. It opens no session without a login, so its modes are named as in its help."""

from tailtower.sources.recipes.acp import Acp, Preset

RECIPE = Acp(
    command=("qodercli", "--acp"),
    install="npm install -g @qoder-ai/qodercli",
    variables=("QODER_*",),
    presets=(
        Preset("default", "Ask first", "asks", "default"),
        Preset("accept_edits", "Accept edits", "edits", "accept_edits"),
        Preset("auto", "Auto-review", "reviewer", "auto"),
        Preset("bypass_permissions", "Full access", "bypass", "bypass_permissions"),
    ),
)
