"""Qwen Code in a terminal."""

from tailtower.sources.qwen import PROGRAM
from tailtower.sources.qwen.live import TIERS
from tailtower.sources.recipes.terminal import COMMANDS, Box, Dialog, Terminal

RECIPE = Terminal(
    programs=("qwen",),
    install="npm install -g @qwen-code/qwen-code",
    process=PROGRAM,
    modes={tier: ("--approval-mode", name) for name, tier in TIERS.items()},
    prompt=("--prompt-interactive={}",),
    resume=("--resume", "{}"),
    fork="--fork-session",
    new_id=("--session-id", "{}"),
    headless=("-p", "--prompt", "--acp", "--experimental-acp"),
    limits={"-s": "none", "--sandbox": "none", "--exclude-tools": "many", "--core-tools": "many"},
    box=Box(
        r"^─.*─\n(?:[>*]|(?P<shell>!))(?P<text> .*(?:\n(?: .*)?)*?)\n─+$",
        hint=r"Type your message or @path/to/file",
        cursor="placed",
        queue=r"\d+ queued$",
    ),
    dialog=Dialog(
        r"(?P<body>^  \? .*\n(?:(?!  \? ).*\n)*?)(?P<options> +[› ] 1\. Yes, allow once(?:\n.+)*)",
        command=r"\A  \? Shell .*\n(?:.+\n)*\n(?P<command>(?:(?: {5}.*)?\n)+?)\n {3}\S",
        once="Yes, allow once",
    ),
    commands=rf"\?|{COMMANDS}",
    swallows_enter=True,
)
