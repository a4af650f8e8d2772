"""Connecting to NATS as the settings say, and saying in one line why that fails."""

import asyncio
import contextlib
import logging
import re
import socket
import ssl
from collections.abc import Awaitable, Callable

import nats.errors
from nats.aio.client import Client

from tailtower.config.schema import Fleet
from tailtower.fleet import subjects
from tailtower.fleet.address import Address, parse_address
from tailtower.fleet.client import SturdyClient
from tailtower.fleet.credentials import security_options, wants_tls
from tailtower.model.errors import ForbiddenError, TailtowerError

_VIOLATION = re.compile(r'permissions violation for (publish|subscription) to "([^"]*)"', re.IGNORECASE)
# The way that nats-py starts TLS makes asyncio warn whenever a server closes the connection.
logging.getLogger("asyncio").addFilter(lambda record: "eof_received() has no effect" not in str(record.msg))


async def connect(
    settings: Fleet, name: str, closed: Callable[[], Awaitable[None]], failed: Callable[[Exception], Awaitable[None]]
) -> Client:
    """It never reconnects by itself: the client would send late what it had buffered, and to any advertised server.

    What the server's permissions refuse raises nothing. It reaches `failed`, as a `ForbiddenError`.
    """
    address = parse_address(str(settings.url))
    options = await asyncio.to_thread(security_options, settings, address)
    client, cause = SturdyClient(), None

    async def on_error(error: Exception) -> None:
        nonlocal cause
        cause = error
        await failed(_forbidden(error, name) or error)

    try:
        await client.connect(
            address.url,
            name=f"tailtower {name}",
            inbox_prefix=subjects.inbox(name),
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            closed_cb=closed,
            error_cb=on_error,
            **options,
        )
        if not client.is_connected:  # nats-py takes a hang-up after its greeting for success.
            raise ConnectionResetError
    except BaseException as error:
        # Behind NoServersError lies what the last try met.
        reason = cause if isinstance(error, nats.errors.NoServersError) and cause else error
        with contextlib.suppress(OSError, nats.errors.Error):
            await asyncio.wait_for(client.close(), 1)
        if isinstance(reason, Exception):
            raise TailtowerError(_problem(reason, address, settings)) from error
        raise
    return client


def _forbidden(error: Exception, name: str) -> ForbiddenError | None:
    if not (found := _VIOLATION.search(str(error))):
        return None
    if ".stream.create." in found[2].lower():
        return ForbiddenError("the fleet has no bucket yet: start tailtower on the machine that ran `fleet init`")
    verb = "publish" if found[1].lower() == "publish" else "subscribe"
    return ForbiddenError(f"the NATS server forbids {name} to {verb} to {found[2]}: do the credentials fit that name?")


def _problem(error: Exception, address: Address, settings: Fleet) -> str:
    server, said = f"the NATS server at {address}", str(error).removeprefix("nats: ").strip("'")
    match error:
        case ssl.SSLCertVerificationError():
            return f"the certificate of {server} is not trusted: {error.verify_message}"
        # Under TLS 1.3 a client learns that it is refused only after its handshake, and a reset may overtake the alert.
        case ssl.SSLError() | ConnectionResetError() | BrokenPipeError() if wants_tls(settings, address):
            hint = "refuse this machine's certificate" if settings.cert_file else "demand a client certificate"
            return f"{server} broke off TLS ({getattr(error, 'reason', None) or 'it hung up'}): it may {hint}"
        case nats.errors.SecureConnWantedError():
            return f"{server} does not offer TLS, so nothing was sent to it"
        case socket.gaierror():
            return f"the name {address.host} cannot be found"
        case TimeoutError():
            return f"{server} does not answer"
        case ConnectionResetError() | BrokenPipeError():
            return f"{server} hung up"
        # For a name with several addresses, asyncio joins the errors' texts.
        case OSError() if isinstance(error, ConnectionRefusedError) or "Connect call failed" in said:
            return f"the connection to {address} was refused: is nats-server running there?"
    if "authorization violation" in said.lower():
        return f"{server} refuses this machine's credentials: they are wrong, missing or revoked"
    if "info message" in said.lower():
        return f"no NATS server answers at {address}"
    return f"cannot connect to {server}: {said}"
