"""OpenCode in a terminal."""

from tailtower.sources.opencode.presence import PROGRAM
from tailtower.sources.recipes.terminal import Box, Dialog, Terminal

RECIPE = Terminal(
    programs=("opencode",),
    install="npm install -g opencode-ai",
    process=PROGRAM,
    # Rules decide, not flags. A new session gets its preset's, and a resumed one keeps its own.
    modes={"asks": (), "edits": (), "plan": ("--agent", "plan"), "bypass": ()},
    prompt=("--prompt={}",),
    resume=("--session", "{}"),
    headless=("run", "acp", "serve", "web"),
    limits={"--pure": "none"},
    box=Box(
        r"^(?! *┃[^┃\n]*$).*\n *┃.*\n"
        r"(?P<text>(?: *┃.*\n)+?) *┃.*\n *┃  (?:(?P<shell>Shell)\b|\S).*\n(?P<edge> *╹▀+)",
        hint=r'Ask anything(?:…|\.\.\.)(?: ".*")?',
        cursor="shown",
    ),
    dialog=Dialog(
        r"(?P<body>^ *┃  △ Permission required.*\n(?: *┃.*\n)*?)(?P<options> *┃ +Allow once .*)",
        command=r"\A.*\n *┃ +# .*\n *┃.*\n *┃  \$ (?P<command>.*\n(?: *┃  \S.*\n| *┃ {3,40}\S.*\n)*)",
        once="Allow once",
        buttons=("Allow once", "Allow always", "Reject"),
    ),
    stop=("Escape", "Escape"),
)
