"""Moves a session to where it can be steered. Whatever could fail is checked before its process is ended."""

import asyncio
import itertools
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from tailtower.control.driver import Ground
from tailtower.control.narrowing import environment_in
from tailtower.control.owned.driver import OwnedDriver
from tailtower.control.tmux import client
from tailtower.control.tmux.ending import Holder, end, holder_of, require_alone
from tailtower.control.tmux.locks import alone
from tailtower.control.tmux.opening import Orders, Program, filled, open_session
from tailtower.control.tmux.seat import afresh
from tailtower.control.tmux.standing import is_busy, is_headless, is_unseen
from tailtower.control.tmux.view import View
from tailtower.model.actions import Receipt, Resume, Takeover
from tailtower.model.errors import BadRequestError, ObstacleError
from tailtower.model.session import Session
from tailtower.sources.processes import ProcessList
from tailtower.sources.recipes.terminal import Terminal, Values

RELEASE_SECONDS = 6
# An agent may show its input box before it has loaded the history.
STEADY_LOOKS = 3
# They tell of the old terminal or the old parent, not of the agent.
_LEFT_BEHIND = ("TAILTOWER_", "TMUX", "TERM_PROGRAM", "COLUMNS", "LINES", "NODE_CHANNEL_")
_VALUES_TAKEN: dict[Values, int | None] = {"none": 0, "one": 1, "many": None}


class Move:
    """With `to_tmux` false, or no terminal program, the session becomes an owned one."""

    def __init__(self, ground: Ground, owned: OwnedDriver, action: Takeover, to_tmux: bool) -> None:
        self._ground, self._tower, self._owned, self._action = ground, ground.tower, owned, action
        self._program = Program.of(ground, action.session.partition(":")[0])
        self._recipe = self._program.recipe if self._program else None
        self._to_tmux = to_tmux

    async def make(self) -> Receipt:
        async with alone(self._action.session):
            session, holder = await self._checked()
            limits = _limits(holder.command, self._recipe.limits) if holder and self._recipe else []
            if self._program and self._to_tmux:
                return await self._into_tmux(self._program, session, holder, limits)
            if limits:
                raise ObstacleError(
                    "unsupported", f"it was started with {limits[0]}, which an owned session would lose"
                )
            await self._owned.prove_resumable(session, self._action.confirm)
            session = await self._vacate(holder)
            return await self._owned.perform(Resume(session=session.id, confirm=self._action.confirm), session)

    async def _checked(self) -> tuple[Session, Holder | None]:
        session, action = await afresh(self._tower, self._action.session), self._action
        if is_unseen(self._tower, session):
            raise ObstacleError("unsure_process")
        if self._recipe and _is_starting(self._ground, session, self._recipe):
            raise ObstacleError("still_running", "another process is already resuming this session")
        if session.pane and self._recipe and not is_headless(session, self._recipe):
            raise ObstacleError("in_terminal")
        if not action.force:
            if is_busy(session):
                raise ObstacleError("busy")
            require_alone(self._tower, session, "busy")
        if session.permission_tier == "bypass" and not action.confirm:
            raise ObstacleError("full_access")
        if not await asyncio.to_thread(os.path.isdir, session.cwd or ""):
            raise BadRequestError(f"the session's folder is gone: {session.cwd or 'its log names none'}")
        return session, holder_of(self._tower, session, self._recipe, action.force) if session.pid else None

    async def _into_tmux(self, program: Program, session: Session, holder: Holder | None, limits: list[str]) -> Receipt:
        recipe = program.recipe
        if session.native_id.startswith("-"):
            raise BadRequestError("this session's id would be read as a flag")
        # The agent keeps the variables that it had, since it may find its login or its logs by them.
        variables = _kept(holder.variables) if holder else program.agent.environment(program.agent.presets[0])
        command = program.command(variables.get("PATH"))
        if not holder:
            variables = await environment_in(Path(session.cwd or ""), program.agent, program.agent.presets[0], command)
        await client.tmux(None, "start-server")
        session = await self._vacate(holder)
        tier = session.permission_tier
        if tier is None or tier not in recipe.modes or (tier == "bypass" and not self._action.confirm):
            tier = "asks"
        command += [*filled(recipe.resume, session.native_id), *limits, *recipe.modes[tier]]

        steady = 0

        async def arrived(seen: str | None, view: View) -> Receipt | None:
            nonlocal steady
            steady = steady + 1 if view.input and seen == session.id else 0
            return Receipt(session=None) if steady >= STEADY_LOOKS else None

        orders = Orders(command, session.cwd or "", variables)
        return await open_session(self._ground, program, orders, session.id, arrived)

    async def _vacate(self, holder: Holder | None) -> Session:
        """Time has passed since the checks, and the agent may have begun a turn."""
        session, latest = await self._checked()
        if (latest and latest.process) != (holder and holder.process):
            raise ObstacleError("still_running", "another process has taken this session meanwhile")
        if holder:
            with self._tower.endings.noting(session.id):
                await end(holder, self._recipe)
        deadline = time.monotonic() + RELEASE_SECONDS
        while holder and (session := await afresh(self._tower, session.id)).pid:
            if time.monotonic() > deadline:
                raise ObstacleError(
                    "still_running", f"process {session.pid} runs this session too: nothing was started"
                )
            await asyncio.sleep(0.05)
        return session


def _is_starting(ground: Ground, session: Session, recipe: Terminal) -> bool:
    """A process that names the session and shows in no signal yet, such as one that asks whether to trust a folder."""
    running = ProcessList(recipe.process).read()
    known = {signal.pid for signal in ground.tower.signals.by_id.values() if signal.alive}
    known |= {process.parent for process in running}
    resumes = (one for one in running if session.native_id in one.command and recipe.fork not in one.command)
    return any(process.pid not in known for process in resumes)


def _kept(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if not name.upper().startswith(_LEFT_BEHIND)}


def _limits(command: Sequence[str], limits: Mapping[str, Values]) -> list[str]:
    words, found = list(itertools.takewhile(lambda word: word != "--", command)), []
    for place, word in enumerate(words):
        name, equals, _ = word.partition("=")
        if name in limits:
            values = list(itertools.takewhile(lambda one: not one.startswith("-"), words[place + 1 :]))
            taken = 0 if equals else _VALUES_TAKEN[limits[name]]
            found += [word, *values[:taken]]
    return found
