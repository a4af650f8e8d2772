"""Asking the person at the terminal, if there is one."""

import sys


def on_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
