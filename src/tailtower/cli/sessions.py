"""Listing sessions, and naming them."""

import sys
import time
from typing import Annotated

from cyclopts import Parameter

from tailtower.cli.local import local_tower
from tailtower.cli.terminal import print_json
from tailtower.config.file import load_config
from tailtower.model.plain import plain_line
from tailtower.model.session import SessionQuery
from tailtower.model.text import PrivacyLevel

SessionRef = Annotated[str, Parameter(name="ID")]
Words = Annotated[str, Parameter(allow_leading_hyphen=True)]


async def sessions(
    *,
    everything: Annotated[bool, Parameter(name="--all")] = False,
    empty: bool = False,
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
    json
        Print a JSON array.
    redact
        Mask at this privacy level.
    """
    config = load_config()
    since = None if everything else config.board.shown_since(time.time())
    async with local_tower(redact, config) as (tower, door):
        listed = door.show(await tower.query(SessionQuery(empty=empty, subagents=everything, active_since=since)))
        older = (await tower.query(SessionQuery(limit=0, empty=empty, subagents=everything))).total - listed.total
        places = [door.show(place).path for place in await tower.places()]
    if json:
        print_json(listed.sessions)
    elif listed.sessions:
        from tailtower.terminal.table import print_table

        print_table(listed.sessions)
    elif not older:
        print(f"No sessions in {plain_line(', '.join(places))}. To see made-up ones: tailtower demo")
    if older:
        print(f"{older} older: see them with --all", file=sys.stderr)


async def rename(ref: SessionRef, nickname: str | None = None, /) -> None:
    """Give a session a nickname, or with none take it away.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    nickname
        Up to 80 characters.
    """
    async with local_tower("off") as (tower, _):
        session = await tower.set_nickname(ref, nickname)
    print(
        plain_line(f"{session.id} is now {session.nickname}" if session.nickname else f"{session.id} has no nickname")
    )
