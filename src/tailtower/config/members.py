"""A fleet member's name. It is one token of a NATS subject, and part of file names and session ids."""

import re

LONGEST = 63
RULE = f"up to {LONGEST} ASCII letters, digits, - and _, beginning with a letter or digit"
_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_-]{{0,{LONGEST - 1}}}")


def member_name(typed: str) -> str | None:
    """In its one spelling, or None if it cannot be a name."""
    return typed.strip().lower() if _NAME.fullmatch(typed.strip()) else None


def default_name() -> str:
    import socket

    host = socket.gethostname()
    # A machine that is named by its address differs from its neighbours in the last part.
    own = host if host.replace(".", "").isdecimal() else host.partition(".")[0]
    return "-".join(re.findall(r"[a-z0-9]+", own.lower()))[:LONGEST] or "machine"
