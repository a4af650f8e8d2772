"""dsh over ACP. Its preset is fixed when a session begins."""

from tailtower.sources.recipes.acp import Acp, Preset

_MODE = "DSH_PERMISSION_MODE"

RECIPE = Acp(
    command=("dsh", "--profile", "acp"),
    install="uv tool install --prerelease allow deepseek-harness-runtime-bin",
    variables=("DSH_*", "DEEPSEEK_*"),
    presets=(
        Preset("read-only", "Ask first", "asks", variables={_MODE: "read-only"}),
        Preset("workspace-write", "Ask outside the workspace", "asks", variables={_MODE: "workspace-write"}),
        Preset("danger-full-access", "Full access", "bypass", variables={_MODE: "danger-full-access"}),
    ),
    options={"profile": "--profile", "patch": "--patch"},
    home="DSH_HOME",
    default_home="~/.dsh",
    keeps_preset=True,
    tools="tailtower.sources.dsh.calls:TOOLS",
)
