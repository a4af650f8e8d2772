"""The commands that make, join and leave a fleet."""

import logging
import os
import shlex
import socket
import subprocess
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from tailtower.cli.terminal import print_json
from tailtower.config.file import load_config
from tailtower.config.locks import run_lock
from tailtower.config.members import RULE, default_name, member_name
from tailtower.config.schema import Fleet
from tailtower.model.errors import ForbiddenError, NotFoundError, TailtowerError
from tailtower.model.fleet import Member
from tailtower.model.plain import plain_line

if TYPE_CHECKING:
    from tailtower.fleet.setup.founding import Roster

Names = Annotated[list[str] | None, Parameter(negative=())]

app = App(name="fleet", help="Show and steer the agents of several machines.")


@app.command
def init(
    *members: str, name: str | None = None, url: str | None = None, listen: str | None = None, steered_by: Names = None
) -> None:
    """Make a fleet on the machine that is always on, or add members to it.

    Parameters
    ----------
    members
        The other machines' names. Each gets a join file.
    name
        This machine's name, which stream mode shows too. By default one is made up.
    url
        Where the others reach this machine, as HOST or HOST:PORT. By default, its host name and 4222.
    listen
        The HOST:PORT that nats-server binds. By default, every address, or loopback alone for a loopback URL.
    steered_by
        Members that may steer this machine, with commas between.
    """
    _need_extra()
    from tailtower.fleet.setup import founding, joining

    others, steering = _names(list(members)) or [], _names(steered_by)
    with run_lock("fleet-setup"):
        held, wanted = founding.read_roster(), _name(name) if name is not None else None
        address = url or (held.url if held else socket.gethostname())
        roster = held or founding.new_roster(wanted or load_config().fleet.name or default_name())
        if wanted not in (None, roster.founder):
            raise TailtowerError(f"this machine made the fleet as {roster.founder}, and keeps that name")
        roster.url = joining.secured(address, roster.url).url
        roster.listen = roster.listen if listen is None else str(joining.secured(listen, roster.url))
        joining.check_free(roster.certificate, roster.founder)
        own = founding.admit(roster, others)
        joining.join(own, roster.nearby, steering)
    _say_next_steps(roster, [one for one in others if one != roster.founder], is_new=held is None)


@app.command
async def remove(name: str, /) -> None:
    """Take a member off every board. On the machine that made the fleet, also revoke its certificate.

    Parameters
    ----------
    name
        The member.
    """
    _need_extra()
    from tailtower.fleet.setup import founding, joining

    name = _name(name)
    with run_lock("fleet-setup"):
        roster = founding.read_roster()
        is_revoked = roster is not None and founding.revoke(roster, name)
    if is_revoked:
        print(f"Revoked {name}. Restart nats-server now: until then {name} can still connect.", flush=True)
    try:
        was_shown = await joining.clear_keys(founding.as_keeper(roster) if roster else _settings(), name)
    except TailtowerError as error:
        if isinstance(error, ForbiddenError) and roster is None:
            raise ForbiddenError(f"this machine may not remove {name}: do so where the fleet was made") from None
        if not is_revoked:
            raise
        print(plain_line(f"Its sessions stay on the boards, since {error}"))
        print("Run this again after the restart to clear them.")
        return
    if was_shown:
        print(f"Cleared {name} from the boards. If it still runs and comes back, run this again once it cannot.")
    elif not is_revoked:
        raise NotFoundError(f"the fleet has no member {name}")


@app.command
def join(file: Path, /, *, url: str | None = None, steered_by: Names = None) -> None:
    """Join the fleet that a join file is for.

    Parameters
    ----------
    file
        The join file that `fleet init` made for this machine.
    url
        Another way to the server, as HOST:PORT, such as the near end of a tunnel.
    steered_by
        Members that may steer this machine, with commas between.
    """
    _need_extra()
    from tailtower.fleet.setup import joining
    from tailtower.fleet.setup.join_file import read_join_file

    found = read_join_file(file)
    address = joining.secured(url or found.url, found.url)
    with run_lock("fleet-setup"):
        joining.join(found, address, _names(steered_by))
    print(f"Joined as {found.name}, through {address}. {_steering()}")
    print(plain_line(f"Delete {file}, which holds this machine's key. Then start or restart tailtower."))
    print("`tailtower fleet status` checks the link.")


@app.command
async def leave() -> None:
    """Take this machine out of its fleet, and delete its key."""
    _need_extra()
    from tailtower.fleet.setup import joining

    with run_lock("fleet-setup"):
        problem = await joining.leave()
    print("Left the fleet.")
    if problem:
        print(plain_line(f"This machine may stay on the others' boards, since {problem}"))
    print("To revoke this machine, run `tailtower fleet remove` where the fleet was made.")


@app.command
async def status(*, json: bool = False) -> None:
    """List the members. It fails if this machine cannot connect.

    Parameters
    ----------
    json
        Print a JSON array of members.
    """
    from tailtower.app.fleet_look import members_now

    logging.disable(logging.WARNING)  # The error below says the same.
    members = await members_now(_settings())
    if json:
        print_json(members)
    if problem := members[0].problem:
        raise TailtowerError(problem)
    if not json:
        width = max(len(member.name) for member in members)
        print(*(f"{plain_line(member.name):{width}}  {_standing(member)}" for member in members), sep="\n")
        print(_steering())


def _settings() -> Fleet:
    if not (settings := load_config().fleet).url:
        raise TailtowerError("this machine is in no fleet: run `tailtower fleet init` or `tailtower fleet join FILE`")
    return settings


def _need_extra() -> None:
    from tailtower.app.fleet_look import need_extra

    need_extra("nats", "cryptography")


def _name(typed: str) -> str:
    if not (name := member_name(typed)):
        raise TailtowerError(f"{typed[:80]!r} cannot be a member's name, which has {RULE}")
    return name


def _names(typed: list[str] | None) -> list[str] | None:
    if typed is None:
        return None
    return list(dict.fromkeys(_name(name) for word in typed for name in word.split(",") if name.strip()))


def _standing(member: Member) -> str:
    from tailtower.terminal.table import age

    if member.local:
        return "this machine, connected"
    if member.reachable:
        return "reachable, and can be steered from here" if member.steerable else "reachable"
    return f"unreachable, last seen {age(time.time() - member.last_seen)} ago" if member.last_seen else "unreachable"


def _steering() -> str:
    if names := load_config().fleet.steered_by:
        return f"{', '.join(names)} may steer this machine while it allows control."
    return "No other member may steer this machine."


def _say_next_steps(roster: "Roster", others: list[str], *, is_new: bool) -> None:
    from tailtower.fleet.setup.founding import join_path, server_config_path

    command = subprocess.list2cmdline if os.name == "nt" else shlex.join
    print(f"The fleet has {', '.join(roster.users)}. This machine is {roster.founder}. {_steering()}\n")
    print(f"1. {'Start' if is_new else 'Restart'} NATS, which listens on {roster.bound}:")
    print(f"     {command(['nats-server', '-c', str(server_config_path())])}")
    print("2. Start or restart tailtower here." if is_new else "2. Keep tailtower running here.")
    if not others:
        print("3. Add each other machine with `tailtower fleet init NAME`.")
        return
    print(
        f"3. Copy each file to its machine in private, and run `tailtower fleet join FILE`. It leads to {roster.url}."
    )
    for name in others:
        print(f"     {join_path(name)}")
