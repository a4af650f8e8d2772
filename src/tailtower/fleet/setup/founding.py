"""The files on the machine that runs NATS. The roster and the authority last; the rest is made from them."""

import json
import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from tailtower.config.folders import data_dir, private_dir, write_private
from tailtower.config.schema import Fleet
from tailtower.fleet.address import Address, parse_address
from tailtower.fleet.setup.certificates import SERVER_NAME, Authority, new_authority
from tailtower.fleet.setup.join_file import JoinFile
from tailtower.fleet.setup.permissions import KEEPER, KEEPER_USER, LIMITS, accounts
from tailtower.model.errors import TailtowerError

EVERYWHERE = "0.0.0.0"


class Roster(Struct):
    """`url` is how other machines reach the server. `users` holds each member's NATS user."""

    founder: str
    authority: str
    url: str = ""
    listen: str | None = None
    users: dict[str, str] = {}

    @property
    def certificate(self) -> str:
        return Authority(self.authority).certificate

    @property
    def bound(self) -> Address:
        """Where the server listens."""
        told = parse_address(self.url)
        if self.listen:
            return parse_address(self.listen)._replace(tls=True)
        if told.is_loopback:
            return told._replace(host="127.0.0.1") if told.host == "localhost" else told
        return told._replace(host=EVERYWHERE)

    @property
    def nearby(self) -> Address:
        """How the founder reaches the server."""
        return self.bound._replace(host="127.0.0.1") if self.bound.host in (EVERYWHERE, "::") else self.bound


def folder() -> Path:
    return data_dir() / "fleet-server"


def server_config_path() -> Path:
    return folder() / "nats-server.conf"


def join_path(name: str) -> Path:
    return folder() / f"{name}.join"


def read_roster() -> Roster | None:
    path = folder() / "roster.json"
    try:
        roster = msgspec.json.decode(path.read_bytes(), type=Roster)
        Authority(roster.authority)
    except FileNotFoundError:
        return None
    except ValueError:
        raise TailtowerError(f"{path} is damaged: restore it, or delete its folder to make a new fleet") from None
    return roster


def new_roster(founder: str) -> Roster:
    return Roster(founder, new_authority())


def admit(roster: Roster, names: list[str]) -> JoinFile:
    """Writes their join files, and returns the founder's. Those that were handed out before stay valid."""
    authority, files = Authority(roster.authority), []
    for name in dict.fromkeys([roster.founder, *names]):
        # A name that is removed and added again gets another user, so its old certificate stays revoked.
        user = roster.users.setdefault(name, f"{name}@{os.urandom(8).hex()}.invalid")
        files.append(JoinFile(name, roster.url, authority.certificate, authority.for_member(name, user)))
    _save(roster, files[1:])
    return files[0]


def revoke(roster: Roster, name: str) -> bool:
    """Whether it was a member."""
    if name == roster.founder:
        raise TailtowerError(f"{name} is this machine, which keeps the fleet")
    if roster.users.pop(name, None) is None:
        return False
    join_path(name).unlink(missing_ok=True)
    _save(roster, [])
    return True


def as_keeper(roster: Roster) -> Fleet:
    authority, identity = str(folder() / "ca.pem"), str(folder() / "keeper.pem")
    return Fleet(url=roster.nearby.url, name=KEEPER, ca_file=authority, cert_file=identity, server_name=SERVER_NAME)


def _save(roster: Roster, files: list[JoinFile]) -> None:
    config, authority = _server_config(roster), Authority(roster.authority)
    private_dir(data_dir())
    private_dir(folder())
    write_private(folder() / "roster.json", msgspec.json.format(msgspec.json.encode(roster)))
    write_private(folder() / "ca.pem", authority.certificate.encode())
    write_private(folder() / "server.pem", authority.for_server().encode())
    write_private(folder() / "keeper.pem", authority.for_member(KEEPER, KEEPER_USER).encode())
    write_private(server_config_path(), config.encode())
    for file in files:
        write_private(join_path(file.name), file.as_bytes())


def _server_config(roster: Roster) -> str:
    # Of JSON's escapes, nats-server knows those for a quote and a backslash, but not those for control codes.
    if not str(folder()).isprintable():
        raise TailtowerError(f"nats-server's config cannot name the folder {str(folder())!r}")
    pair = str(folder() / "server.pem")
    settings: dict[str, Any] = {
        "listen": str(roster.bound),
        "tls": {
            "cert_file": pair,
            "key_file": pair,
            "ca_file": str(folder() / "ca.pem"),
            "verify_and_map": True,
            "timeout": 10,
        },
        "jetstream": {
            "store_dir": str(folder() / "store"),
            "max_file_store": LIMITS["max_file"],
            "max_memory_store": LIMITS["max_mem"],
        },
        "accounts": accounts(roster.users, roster.founder),
    }
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False, indent=2)}\n" for key, value in settings.items())
    return "# `tailtower fleet init` and `fleet remove` write this file anew.\n" + "".join(lines)
