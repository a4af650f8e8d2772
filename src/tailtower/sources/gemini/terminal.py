"""Gemini CLI in a terminal."""

from tailtower.sources.gemini import PROGRAM, TIERS
from tailtower.sources.recipes.terminal import COMMANDS, Box, Dialog, Terminal

RECIPE = Terminal(
    programs=("gemini",),
    install="npm install -g @google/gemini-cli",
    process=PROGRAM,
    modes={tier: ("--approval-mode", name) for name, tier in TIERS.items()},
    prompt=("--prompt-interactive={}",),
    resume=("--resume", "{}"),
    new_id=("--session-id", "{}"),
    headless=("-p", "--prompt", "--acp", "--experimental-acp"),
    limits={"-s": "none", "--sandbox": "none", "--policy": "many", "--admin-policy": "many"},
    box=Box(
        r"^[▄─╭].*\n│? (?:[>*]|(?P<shell>!))(?P<text> .*(?:\n(?:[ │].*)?)*?)\n[▀─╰]",
        hint=r"Type your message or @path/to/file",
        cursor="placed",
        queue=r"Queued \(press",
    ),
    dialog=Dialog(
        r"^╭─+╮\n(?P<body>│ \? .*\n(?:│.*\n)*?)(?P<options>│ [● ] 1\. .*(?:\n│.*)*)",
        command=r"\A│ \? Shell .*\n(?:│.*\n)*?│ ╭─+╮ │\n(?P<command>(?:│ │.*\n)+)│ ╰",
        once="Allow once",
    ),
    commands=rf"\?|{COMMANDS}",
    swallows_enter=True,
)
