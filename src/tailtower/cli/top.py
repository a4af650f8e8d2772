"""The board in a terminal."""

import os
import sys
import time
from typing import Annotated

from cyclopts import Parameter

from tailtower.app.person import on_terminal
from tailtower.cli.serve import Port
from tailtower.cli.terminal import check_host
from tailtower.model.errors import TailtowerError
from tailtower.model.text import PrivacyLevel


def top(
    *,
    everything: Annotated[bool, Parameter(name="--all")] = False,
    port: Port = None,
    host: str | None = None,
    redact: PrivacyLevel = "off",
) -> None:
    """Show the board, live. Enter follows a session, Esc goes back, and q quits.

    Parameters
    ----------
    everything
        Also sessions that finished longer ago than board.hide_after.
    port
        Show this server's sessions only, which may be a demo's.
    host
        Only this member of the fleet.
    redact
        Mask at this privacy level.
    """
    if not (on_terminal() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise TailtowerError("top needs a terminal (over SSH: ssh -t). For a pipe there are `sessions` and `status`")
    from tailtower.config.file import load_config
    from tailtower.terminal.top import Top

    config = load_config()
    check_host(host, config)
    since = config.board.shown_since(time.time())
    app = Top(redact, port, None if everything else since, host and host.lower(), config.fleet.name)
    app.run(mouse=False)  # The terminal keeps its own selection, and sends nothing as the pointer moves.
    if app.return_code:
        sys.exit(app.return_code)
