"""The server that a command must go through, and the control token for it."""

import contextlib
import getpass
import sys
from collections.abc import Callable

from tailtower.app.client import Client
from tailtower.app.person import on_terminal
from tailtower.app.running import all_running
from tailtower.model.errors import TailtowerError
from tailtower.model.session import Session
from tailtower.server.access import TOKEN

SERVE = "tailtower --allow-control --no-stream-mode"


def controlling_servers() -> list[Client]:
    """Newest first, each with the read token."""
    options = {"control": "on", "demo": "off"}
    return [Client(running) for running in all_running() if options.items() <= running.options.items()]


def server_where(session_id: str, holds: Callable[[Session], object]) -> tuple[Client, Session] | None:
    for client in controlling_servers():
        with contextlib.suppress(TailtowerError):
            if holds(session := client.session(session_id)):
                return client, session
    return None


def with_control(client: Client) -> Client:
    """The token is typed or piped in. In a variable or an argument, agents started from this shell could read it."""
    if client.running.options.get("privacy") == "stream":
        raise TailtowerError(f"the server locks control in stream mode: start it with `{SERVE}`")
    if on_terminal():
        typed = getpass.getpass("Control token, or the address that the server printed: ")
    else:
        typed = sys.stdin.readline() if sys.stdin else ""
    if not (token := TOKEN.search(typed)):
        raise TailtowerError("this needs the control token that the server printed: type it, or pipe it in")
    return Client(client.running, token[0])
