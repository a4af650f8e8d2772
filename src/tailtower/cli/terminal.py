"""JSON for a terminal or a pipe."""

import sys

import msgspec

from tailtower.model.audit import Actor
from tailtower.model.plain import CONTROL


def print_json(value: object, indent: int = 2) -> None:
    """Always UTF-8. JSON lets some control characters stand as they are; a terminal would obey them."""
    text = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    sys.stdout.buffer.write(CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() + b"\n")
    sys.stdout.buffer.flush()


def own_account() -> Actor:
    """Who acts by a command, for the audit log."""
    from getpass import getuser

    return Actor("cli", getuser())
