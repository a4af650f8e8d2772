"""A fleet member's name. It is one token of a NATS subject, and part of file names and session ids."""

import os
import re

from tailtower.config.folders import data_dir, write_private
from tailtower.model.errors import TailtowerError

LONGEST = 63
RULE = f"up to {LONGEST} ASCII letters, digits, - and _, beginning with a letter or digit"
_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_-]{{0,{LONGEST - 1}}}")


def member_name(typed: str) -> str | None:
    """In its one spelling, or None if it cannot be a name."""
    return typed.strip().lower() if _NAME.fullmatch(typed.strip()) else None


def default_name() -> str:
    """Made up once and kept. No level masks a member's name, so it must say nothing of the machine."""
    from tailtower.config.locks import run_lock

    path = data_dir() / "fleet-name"
    try:
        with run_lock("fleet-name"):
            if not (path.exists() and (name := member_name(path.read_text("ascii", "replace")))):
                write_private(path, (name := f"machine-{os.urandom(3).hex()}").encode())
    except OSError as error:
        raise TailtowerError(f"set fleet.name, since none can be kept in {path}: {error.strerror}") from None
    return name
