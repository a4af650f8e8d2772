"""The server that a command must go through, and the control token for it."""

import contextlib
from collections.abc import Iterator

from tailtower.app.client import Client
from tailtower.app.person import read_secret
from tailtower.app.running import all_running
from tailtower.cli.local import cut_off_error
from tailtower.config.schema import Config
from tailtower.model.errors import TailtowerError
from tailtower.model.session import Session
from tailtower.server.access import TOKEN
from tailtower.tower.tower import Tower

SERVE = "tailtower --allow-control --no-stream-mode"


def how_to_serve() -> str:
    """A server in the background has the port, and would be back without the flags at the next login."""
    if any(running.background for running in all_running()):
        return f"run `{SERVE} --replace` for now, or `tailtower init` to steer from chat and the page for good"
    return f"start `{SERVE}`"


def controlling_servers() -> list[Client]:
    """Newest first, each with the read token."""
    return [Client(running) for running in all_running() if running.allows_control and not running.is_demo]


async def session_to_steer(tower: Tower, ref: str, config: Config) -> Session:
    """In a fleet, a short name may fit another machine's session too. A full id of this one's needs no NATS."""
    with contextlib.suppress(TailtowerError):
        if ref in ((session := await tower.get(ref)).id, session.native_id):
            return session
    if not config.fleet.url:
        return await tower.get(ref)
    from tailtower.app.guest import as_guest

    async with as_guest(tower, lambda: config) as sessions:
        try:
            return await sessions.get(ref)
        except TailtowerError as error:
            if not (here := (await sessions.members())[0]).reachable:
                raise cut_off_error(error, here) from None
            raise


def server_for_host(host: str) -> Client:
    """Another machine is steered only with the control token, which an agent at this shell does not have."""
    if servers := controlling_servers():
        return servers[0]
    raise TailtowerError(f"{host} is steered through a server here and its control token: {how_to_serve()}")


def servers_seeing(session_id: str) -> Iterator[tuple[Client, Session]]:
    """Each controlling server that knows the session, with what it knows."""
    for client in controlling_servers():
        try:
            session = client.session(session_id)
        except TailtowerError:
            continue
        yield client, session


def with_control(client: Client) -> Client:
    """The token is typed or piped in. In a variable or an argument, agents started from this shell could read it."""
    if client.running.background:
        raise TailtowerError(
            "this needs the control token, which a server in the background never shows. Use chat, or the page "
            f"after `tailtower pair --control --local`. For a token, run `{SERVE} --replace`"
        )
    if client.running.in_stream_mode:
        raise TailtowerError(f"the server locks control in stream mode: start it with `{SERVE}`")
    typed = read_secret("Control token, or the address that the server printed: ")
    if not (token := TOKEN.search(typed)):
        raise TailtowerError("this needs the control token that the server printed: type it, or pipe it in")
    return Client(client.running, token[0])
