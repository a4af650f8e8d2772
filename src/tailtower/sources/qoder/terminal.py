"""qodercli in a terminal. Its flags are from its help. Its screen needs a login, so the box is the usual framed one."""

from tailtower.sources.recipes.terminal import Box, Terminal

RECIPE = Terminal(
    programs=("qodercli", "qoder"),
    install="npm install -g @qoder-ai/qodercli",
    process=r"(?:^|[\\/])qoder(?:cli)?(?:\.js|\.exe)?$",
    modes={
        "asks": ("--permission-mode", "default"),
        "edits": ("--permission-mode", "accept_edits"),
        "reviewer": ("--permission-mode", "auto"),
        "refuses": ("--permission-mode", "dont_ask"),
        "bypass": ("--permission-mode", "bypass_permissions"),
    },
    prompt=("--prompt-interactive={}",),
    resume=("--resume", "{}"),
    fork="--fork-session",
    new_id=("--session-id", "{}"),
    variables=("QODER_*", "QODERCN_*"),
    headless=("-p", "--print", "--prompt", "--acp"),
    limits={"--tools": "many", "--disallowed-tools": "one", "--strict-mcp-config": "none"},
    box=Box(
        r"^ ?[▄─╭].*\n[│ ]{0,2}(?:[>❯*]|(?P<shell>!))(?! \d+\. )(?P<text>.*(?:\n(?:[ │].*)?)*?)\n ?[▀─╰]",
        hint=r"Type your message.*",
    ),
    swallows_enter=True,
)
