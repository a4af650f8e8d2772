"""Listing sessions, and naming them."""

import sys
import time
from collections.abc import AsyncIterator
from typing import Annotated

from cyclopts import Parameter
from msgspec.structs import replace

from tailtower.cli.local import find_session, whole_view
from tailtower.cli.terminal import print_json_array, tell_missing
from tailtower.config.file import load_config
from tailtower.model.plain import plain_line
from tailtower.model.session import Session, SessionQuery
from tailtower.model.text import PrivacyLevel

PRINTED_AT_ONCE = 500
SessionRef = Annotated[str, Parameter(name="ID")]
Words = Annotated[str, Parameter(allow_leading_hyphen=True)]


async def sessions(
    *,
    everything: Annotated[bool, Parameter(name="--all")] = False,
    empty: bool = False,
    host: str | None = None,
    json: bool = False,
    redact: PrivacyLevel = "off",
) -> None:
    """List sessions: those that need you first, then working, then newest.

    Parameters
    ----------
    everything
        Also subagents, and sessions that finished longer ago than board.hide_after.
    empty
        Also sessions with no prompt.
    host
        Only this member of the fleet.
    json
        Print a JSON array.
    redact
        Mask at this privacy level.
    """
    config = load_config()
    since = None if everything else config.board.shown_since(time.time())
    query = SessionQuery(empty=empty, subagents=everything, host=host)
    async with whole_view(redact, host, config) as (known, door, _):
        listed = door.show(await known.query(replace(query, active_since=since)))
        older = (await known.query(replace(query, limit=0))).total - listed.total
        places = [door.show(place).path for place in await known.places()]
    if json:
        await print_json_array(_in_parts(listed.sessions))
    elif listed.sessions:
        from tailtower.terminal.table import print_table

        print_table(listed.sessions)
    elif not older and host not in (None, config.fleet.name):
        print(plain_line(f"No sessions are known on {host}."))
    elif not older:
        print("No sessions in these folders:", *map(plain_line, places), sep="\n  ")
        print("To see made-up ones: tailtower demo")
    if older:
        print(f"{older} older: see them with --all", file=sys.stderr)
    tell_missing(listed.missing)


async def _in_parts(listed: list[Session]) -> AsyncIterator[list[Session]]:
    for start in range(0, len(listed), PRINTED_AT_ONCE):
        yield listed[start : start + PRINTED_AT_ONCE]


async def rename(ref: SessionRef, nickname: str | None = None, /, *, host: str | None = None) -> None:
    """Give a session a nickname, or with none take it away.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    nickname
        Up to 80 characters.
    host
        The member of the fleet that it is on. ID@HOST says the same.
    """
    async with whole_view("off", host) as view:
        session = await view.sessions.set_nickname((await find_session(view, ref, host)).id, nickname)
    print(
        plain_line(f"{session.id} is now {session.nickname}" if session.nickname else f"{session.id} has no nickname")
    )
