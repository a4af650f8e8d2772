"""Codex in a terminal."""

from tailtower.sources.codex.terminals import PROGRAM
from tailtower.sources.recipes.terminal import Box, Dialog, Terminal

_PERSON_DECIDES = ("--ask-for-approval", "on-request", "-c", "approvals_reviewer=user")

RECIPE = Terminal(
    programs=("codex",),
    install="npm install -g @openai/codex",
    process=PROGRAM,
    modes={
        "asks": ("--sandbox", "read-only", *_PERSON_DECIDES),
        "edits": ("--sandbox", "workspace-write", *_PERSON_DECIDES),
        "refuses": ("--sandbox", "read-only", "--ask-for-approval", "never"),
        "bypass": ("--dangerously-bypass-approvals-and-sandbox",),
    },
    prompt=("--", "{}"),
    resume=("resume", "{}"),
    headless=("exec", "e", "review", "app-server", "mcp-server"),
    shared=("app-server",),
    limits={"-p": "one", "--profile": "one", "--disable": "one"},
    box=Box(
        r"^(?:›|(?P<shell>!))(?! \d+\. .*\n +\d+\. )(?P<text>.*(?:\n*\n  .*)*?)(?=\n─|\n+(?:  .*\n){1,2}\n*\Z)",
        cursor="shown",
        queue=r"Messages to be submitted|Queued follow-up",
    ),
    dialog=Dialog(
        r"(?P<body>^  Would you like to .*\n(?:(?: .*)?\n)*?)(?P<options>[› ] 1\. Yes, proceed.*(?:\n.+)*)",
        command=r"\A  Would you like to run .*\n(?:.*\n)*?  \$ (?P<command>(?:.*\n)+)",
        once="Yes, proceed (y)",
    ),
    runs_shell=True,
)
