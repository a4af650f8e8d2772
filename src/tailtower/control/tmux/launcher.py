"""Runs in a new pane, and becomes the agent. Its environment comes in a file: arguments would show its keys."""

import json
import os
import signal
import sys

FROM_PANE = ("TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE")


def main(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        command, folder, variables = json.load(file)
    os.unlink(path)
    os.chdir(folder)
    # Python ignores these, and a program inherits that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # type: ignore[attr-defined, unused-ignore]
        signal.signal(number, signal.SIG_DFL)
    variables |= {name: os.environ[name] for name in FROM_PANE if name in os.environ}
    os.execve(command[0], command, {**variables, "PWD": folder})


if __name__ == "__main__":
    main(sys.argv[1])
