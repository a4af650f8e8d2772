"""Closes the process that runs a session, and its tools. A shell around it, and its pane, stay."""

import asyncio
import contextlib
import os
from typing import NamedTuple

import psutil

from tailtower.control.tmux.seat import is_sure
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.session import Session
from tailtower.model.steering import Obstacle
from tailtower.processes.births import birth
from tailtower.processes.ending import Known, end_all, family_of, outlasting
from tailtower.sources.processes import ProcessList
from tailtower.sources.recipes.terminal import Terminal
from tailtower.tower.tower import Tower

# It is asked first and alone, so that it can write the end of its log and give the terminal back.
GRACE_SECONDS = 5
LAUNCHER_SECONDS = 3


class Holder(NamedTuple):
    """`variables` are those that it was started with, before any of its `launchers` added to them."""

    process: Known
    command: list[str]
    variables: dict[str, str]
    launchers: list[Known]


def require_alone(tower: Tower, session: Session, obstacle: Obstacle) -> None:
    board = tower.board
    others = sorted(one for one in board.unsettled - {session.id} if board.verdicts[one].pid == session.pid)
    if session.pid and (sharing := [other for other in others if not board.parent(other)]):
        raise ObstacleError(obstacle, f"its process also holds {', '.join(sharing[:3])}, which would end too")


def holder_of(tower: Tower, session: Session, recipe: Terminal | None, force: bool = False) -> Holder:
    """`force` accepts a guess, for an agent of which no more can be known."""
    if session.pid is None:
        raise ObstacleError("not_running")
    if not is_sure(tower, session, recipe) and (recipe or not force):
        raise ObstacleError("unsure_process")
    launchers = {one.pid for one in ProcessList(recipe.process).read()} if recipe else set()
    try:
        first = process = psutil.Process(session.pid)
        if session.pid in (os.getpid(), *(parent.pid for parent in psutil.Process().parents())):
            raise ObstacleError("unsupported", "this tailtower runs inside that agent, and would end with it")
        above = []
        while first.ppid() in launchers:
            first = psutil.Process(first.ppid())
            above.append(_known(first))
        return Holder(_known(process), process.cmdline(), first.environ(), above)
    except psutil.NoSuchProcess:
        raise ObstacleError("not_running") from None
    except psutil.Error:
        raise TailtowerError(f"process {session.pid} belongs to another user") from None


async def end(holder: Holder, recipe: Terminal | None) -> None:
    family = await asyncio.to_thread(_own_family, holder.process, recipe.shared if recipe else ())
    if not await end_all([holder.process], GRACE_SECONDS, descend=False):
        raise TailtowerError(f"process {holder.process.pid} could not be ended")
    await end_all(family, descend=False)
    # A launcher follows by itself. Until then it names the session, and would pass for one that resumes it.
    await outlasting(holder.launchers, LAUNCHER_SECONDS)


def _known(process: psutil.Process) -> Known:
    return Known(process.pid, birth(process.pid) or 0)


def _own_family(process: Known, shared: tuple[str, ...]) -> list[Known]:
    family, servers = family_of([process]), []
    for member in family[1:]:
        with contextlib.suppress(psutil.Error):
            if not set(shared).isdisjoint(psutil.Process(member.pid).cmdline()):
                servers.append(member)
    spared = {pid for pid, _ in family_of(servers)}
    return [member for member in family if member.pid not in spared]
