"""Claude Code in a terminal."""

from tailtower.sources.recipes.terminal import Box, Dialog, Terminal

RECIPE = Terminal(
    programs=("claude",),
    install="npm install -g @anthropic-ai/claude-code",
    process=r"(?:^|[\\/])claude(?:\.exe)?$|claude[\\/]versions[\\/]|@anthropic-ai[\\/]claude-code[\\/]cli",
    # With no flag it starts in `auto`.
    modes={
        "asks": ("--permission-mode", "default"),
        "edits": ("--permission-mode", "acceptEdits"),
        "reviewer": ("--permission-mode", "auto"),
        "plan": ("--permission-mode", "plan"),
        "refuses": ("--permission-mode", "dontAsk"),
        "bypass": ("--permission-mode", "bypassPermissions"),
    },
    prompt=("--", "{}"),
    resume=("--resume", "{}"),
    fork="--fork-session",
    new_id=("--session-id", "{}"),
    headless=("-p", "--print", "--input-format"),
    limits={
        "--disallowedTools": "many",
        "--disallowed-tools": "many",
        "--tools": "many",
        "--settings": "one",
        "--setting-sources": "one",
        "--agent": "one",
        "--strict-mcp-config": "none",
        "--safe-mode": "none",
    },
    # A long text scrolls its mark out of sight.
    box=Box(r"^(?:─.*─\n(?:❯|(?P<shell>!))|─+ ↑ \d+ more .*\n)(?P<text>.*(?:\n(?: .*)?)*?)\n─.*─$"),
    dialog=Dialog(
        r"^─+\n(?P<body>(?:(?!─).*\n)*? Do you want to .*\n(?:.+\n)*?)(?P<options> [❯ ] 1\. .*(?:\n.+)*)",
        command=r"\A Bash command.*\n(?:(?!╌).*\n)*╌+\n(?P<command>(?:(?!╌).*\n)+)╌+$",
        once="Yes",
        # A key that comes sooner goes into the input box.
        settle_seconds=1.0,
    ),
    runs_shell=True,
    stash="C-s",
    stashed=r"stashed$",
    longest_paste=700,
)
