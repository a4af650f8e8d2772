"""The tower for one command. It shares the server's cache, and needs no server."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator
from typing import NamedTuple

from tailtower.cli.terminal import ProgressLine, check_host, tell_missing
from tailtower.config.file import load_config
from tailtower.config.schema import Config
from tailtower.config.secrets import secret_values
from tailtower.model.errors import NotFoundError, TailtowerError
from tailtower.model.fleet import Member, hosted, no_member
from tailtower.model.protocols import Watched
from tailtower.model.session import Session
from tailtower.model.text import PrivacyLevel
from tailtower.privacy.door import Door
from tailtower.tower.lasting import lasting
from tailtower.tower.tower import Tower

PROGRESS_SECONDS = 0.3


@contextlib.asynccontextmanager
async def local_tower(
    level: PrivacyLevel, config: Config | None = None, searching: bool = False, ref: str | None = None
) -> AsyncIterator[tuple[Tower, Door]]:
    """With every log read. Given a `ref`, enough of them to show that session's events and state."""
    config = config or load_config()
    with lasting():
        tower = Tower(config, searching=searching)
    try:
        await _read_with_progress(tower, ref)
        yield tower, Door(level, config.privacy, secret_values(config))
    finally:
        await tower.close()


class View(NamedTuple):
    """`sessions` are those of every machine, and `tower` is this one's."""

    sessions: Watched
    door: Door
    tower: Tower


@contextlib.asynccontextmanager
async def whole_view(
    level: PrivacyLevel, host: str | None, config: Config | None = None, searching: bool = False, ref: str | None = None
) -> AsyncIterator[View]:
    config = config or load_config()
    check_host(host, config)
    async with local_tower(level, config, searching, None if config.fleet.url else ref) as (tower, door):
        if not config.fleet.url:
            yield View(tower, door, tower)
            return
        from tailtower.app.guest import as_guest

        async with as_guest(tower, lambda: config) as fleet:
            yield View(fleet, Door(level, config.privacy, secret_values(config), fleet.machine_names()), tower)


async def find_session(view: View, ref: str, host: str | None) -> Session:
    """Cut off from the fleet, it says so: the name may fit another machine's session too."""
    members = await view.sessions.members()
    cut_off = view.door.show([member for member in members[:1] if not member.reachable])
    if host is not None and members and not cut_off and host.lower() not in (member.name for member in members):
        raise no_member(host)
    try:
        session = await view.sessions.get(hosted(ref.removesuffix(f"@{host}"), host) if host else ref)
    except NotFoundError as error:
        if cut_off:
            raise cut_off_error(error, cut_off[0]) from None
        raise
    tell_missing(cut_off)
    return session


def cut_off_error(error: TailtowerError, this_machine: Member) -> NotFoundError:
    return NotFoundError(f"{error}, and the fleet cannot be asked: {this_machine.problem}")


async def _read_with_progress(tower: Tower, ref: str | None) -> None:
    reading = asyncio.create_task(tower.settle(ref))
    with ProgressLine() as line:
        while not (await asyncio.wait([reading], timeout=PROGRESS_SECONDS))[0]:
            if sys.stderr.isatty() and (progress := tower.indexer.progress()):
                line.show_logs(progress.logs_done, progress.logs_total)
            await tower.records.save()
    reading.result()
