"""Starting the server, and opening its page."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter, validators

from tailtower.cli.server_flags import LAST_PORT, ServerFlags, run_server
from tailtower.model.errors import TailtowerError

Port = Annotated[int | None, Parameter(name=("--port", "-p"), validator=validators.Number(gte=0, lte=LAST_PORT))]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Flags(ServerFlags):
    """Each flag has a key in the config's [server] table, which it beats.

    Parameters
    ----------
    port
        The port on 127.0.0.1: 8787, or PORT. 0 takes a free one.
    no_open
        Do not open a browser.
    no_stream_mode
        Mask secrets only, and show names, addresses and ids.
    redact
        The privacy level. It beats --no-stream-mode.
    allow_control
        Let agents be steered, by a control token that is printed in place of the read token.
    public_url
        Also trust this one outside address, where a tunnel or reverse proxy leads here. With --replace, `same`
        keeps the running server's.
    replace
        Stop your own tailtower if it has the port.
    """

    port: Port = None


DEFAULTS = Flags()


def serve(*, flags: Flags = DEFAULTS) -> None:
    """Watch your agents, and serve the page."""
    run_server(flags)


def demo(*, flags: Flags = DEFAULTS) -> None:
    """Serve made-up agents at work, from a temporary folder."""
    run_server(flags, demo=True)


def start_server() -> None:
    """Start a server in the background with the saved settings, unless one runs. Print its address and pid."""
    from tailtower.app.background import ensure_server

    running = ensure_server()
    print(f"{running.address} (pid {running.pid})")


def open_page(*, port: Port = None) -> None:
    """Open the running server's page, signed in. With no browser at hand, print a single-use address.

    Parameters
    ----------
    port
        Which server, if several run.
    """
    from tailtower.app.browser import open_browser
    from tailtower.app.client import Client
    from tailtower.app.running import find_running

    running = find_running(port)
    if running is None:
        raise TailtowerError("no tailtower is running: start one with `tailtower`")
    if not open_browser(address := Client(running).sign_in_address()):
        print(address)
