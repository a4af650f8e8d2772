"""Asking the person at the terminal, if there is one."""

import contextlib
import sys


def on_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def agrees(question: str) -> bool:
    return answer_to(f"{question} [y/N] ") in ("y", "yes")


def answer_to(question: str) -> str | None:
    """In lower case. None if the input has ended."""
    print(question, end="", file=sys.stderr, flush=True)
    return typed.strip().lower() if (typed := _line()) else None


def read_secret(prompt: str) -> str:
    """Typed unseen, or a line that is piped in. Empty if none comes."""
    from getpass import getpass

    with contextlib.suppress(EOFError, UnicodeError):
        return getpass(prompt) if on_terminal() else _line()
    return ""


def _line() -> str:
    with contextlib.suppress(UnicodeError):
        return sys.stdin.readline() if sys.stdin else ""
    return ""
