"""This machine's own place in a fleet: its `[fleet]` settings, and the two files that they name."""

import asyncio
import contextlib
from typing import Any

import nats.errors

from tailtower.config.edit import set_values
from tailtower.config.environment import variables
from tailtower.config.file import load_config, read_text, table_of
from tailtower.config.folders import config_path, data_dir, private_dir, write_private
from tailtower.config.schema import Fleet
from tailtower.fleet.address import PORT, Address, parse_address
from tailtower.fleet.bucket import forget
from tailtower.fleet.connection import connect
from tailtower.fleet.credentials import file_at
from tailtower.fleet.setup.certificates import SERVER_NAME
from tailtower.fleet.setup.join_file import JoinFile
from tailtower.model.errors import ForbiddenError, TailtowerError

CONNECTING = (
    *("url", "name", "user", "password", "token", "creds_file", "nkey_file"),
    *("ca_file", "cert_file", "key_file", "server_name", "allow_insecure"),
)
OWN_FILES = ("fleet-ca.pem", "fleet-member.pem")


def secured(url: str, known: str = "") -> Address:
    """A port that is left out is that of the `known` URL."""
    address = parse_address(url, parse_address(known).port if known else PORT)
    if address.login:
        raise TailtowerError("the URL takes no login: a member is known by its certificate")
    return address._replace(tls=True)


def check_free(authority: str, name: str) -> None:
    """Passes if this machine is in no fleet, or is already that member of that one."""
    if overriding := [name for key, name in variables({}).items() if key[0] == "fleet" and key[1] in CONNECTING]:
        raise TailtowerError(f"the variable {overriding[0]} would override the fleet's settings: unset it first")
    if not (held := load_config().fleet).url:
        return
    trusted = read_text(file_at(held.ca_file)) if held.ca_file else None
    if (trusted or "").split() != authority.split():
        raise TailtowerError("this machine is in another fleet: run `tailtower fleet leave` first")
    if held.name != name:
        raise TailtowerError(f"this machine is in the fleet as {held.name}: run `tailtower fleet leave` first")


def join(file: JoinFile, address: Address, steered_by: list[str] | None) -> None:
    """With no `steered_by`, that setting stays as it is."""
    check_free(file.authority, file.name)
    authority, identity = (private_dir(data_dir()) / name for name in OWN_FILES)
    write_private(authority, file.authority.encode())
    write_private(identity, file.identity.encode())
    values: dict[str, Any] = dict.fromkeys(CONNECTING) | {
        "url": address.url,
        "name": file.name,
        "ca_file": str(authority),
        "cert_file": str(identity),
        "server_name": SERVER_NAME,
    }
    if steered_by is not None:
        values["steered_by"] = steered_by
    set_values({("fleet", key): value for key, value in values.items()})


async def leave() -> str | None:
    """Returns why this machine's sessions stay on the others' boards, if they do."""
    held = load_config().fleet
    if not table_of(read_text(config_path()) or "", config_path()).get("fleet", {}).get("url"):
        raise TailtowerError(f"{config_path()} names no fleet")
    # Who may steer goes too: the same names in another fleet are other machines.
    set_values({("fleet", key): None for key in (*CONNECTING, "steered_by")})
    try:
        await clear_keys(held, str(held.name))
    except TailtowerError as error:
        return str(error)
    finally:
        for name in OWN_FILES:
            (data_dir() / name).unlink(missing_ok=True)
    return None


async def clear_keys(settings: Fleet, member: str) -> bool:
    """Takes a member off every board. Returns whether the fleet knew it."""
    refused: asyncio.Future[bool] = asyncio.Future()

    async def on_closed() -> None:
        pass

    async def on_error(error: Exception) -> None:
        # `forget` does without the right to purge.
        if isinstance(error, ForbiddenError) and ".stream.purge." not in str(error).lower() and not refused.done():
            refused.set_exception(error)

    client = await connect(settings, str(settings.name), on_closed, on_error)
    clearing = asyncio.create_task(forget(client, member))
    try:
        await asyncio.wait([clearing, refused], return_when=asyncio.FIRST_COMPLETED)
        return (refused if refused.done() else clearing).result()
    except (OSError, nats.errors.Error) as error:
        raise TailtowerError(f"the NATS server failed: {error}") from None
    finally:
        clearing.cancel()
        with contextlib.suppress(OSError):
            await client.close()
