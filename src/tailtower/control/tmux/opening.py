"""Opens a new tmux session for an agent, and waits for the agent to come up in it."""

import asyncio
import contextlib
import json
import os
import secrets
import shutil
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tailtower.config.folders import cache_dir, private_dir, write_private
from tailtower.config.schema import Agent
from tailtower.control.driver import Ground
from tailtower.control.owned.agents import AcpAgent, agents_of
from tailtower.control.tmux import client
from tailtower.control.tmux.view import View
from tailtower.model.actions import Receipt
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.itself import script_command
from tailtower.sources.panes import Pane, pane_of
from tailtower.sources.recipes.acp import Acp, Preset
from tailtower.sources.recipes.terminal import Terminal
from tailtower.sources.source import Source

SIZE = ("-x", "160", "-y", "50")
START_SECONDS = 40
LOOK_SECONDS = 0.25
LAST_LINES = 4
Arrived = Callable[[str | None, View], Awaitable[Receipt | None]]
"""Gets the session that the pane is seen to run, and its screen. Gives a receipt once the agent is up."""


class Orders(NamedTuple):
    """For the launcher, which reads them in this order."""

    command: Sequence[str]
    folder: str
    variables: Mapping[str, str]


class Program(NamedTuple):
    """An agent's terminal program. Its presets and its environment are those of an owned session."""

    agent: AcpAgent
    source: Source
    recipe: Terminal

    @classmethod
    def of(cls, ground: Ground, name: str) -> "Program | None":
        sources, settings = ground.tower.catalog.sources, ground.config().agents
        agent = agents_of(sources, settings).get(name)
        source = sources.get((agent.source or "") if agent else name)
        if source is None or (recipe := source.recipe(Terminal)) is None:
            return None
        if agent is None or not agent.recipe.presets:
            presets = tuple(Preset(tier, tier, tier) for tier in recipe.modes)
            acp = Acp(variables=recipe.variables, presets=presets)
            agent = AcpAgent(name, source.label, source.name, acp, settings.get(name) or Agent())
        return cls(agent, source, recipe)

    @property
    def settings(self) -> Agent:
        return self.agent.settings

    def find(self, path: str | None = None) -> list[str] | None:
        commands = [self.settings.terminal] if self.settings.terminal else [(one,) for one in self.recipe.programs]
        for program, *arguments in commands:
            if found := shutil.which(os.path.expanduser(program), path=path):
                return [os.path.abspath(found), *arguments]
        return None

    def command(self, path: str | None = None) -> list[str]:
        if command := (path and self.find(path)) or self.find():
            return command
        remedy = f"check agents.{self.agent.name}.terminal" if self.settings.terminal else self.recipe.install
        raise ObstacleError("agent_missing", f"{self.source.label} is not installed: {remedy}")


def filled(flags: Sequence[str], value: str) -> list[str]:
    return [flag.replace("{}", value) for flag in flags]


def session_in(ground: Ground, pane: Pane, agent: str) -> str | None:
    for session_id, signal in ground.tower.signals.by_id.items():
        is_its = signal.alive and signal.pid and session_id.startswith(f"{agent}:") and pane_of(signal.pid) == pane
        if is_its and not ground.tower.board.parent(session_id):
            return session_id
    return None


async def open_session(
    ground: Ground,
    program: Program,
    orders: Orders,
    session_id: str | None,
    arrived: Arrived,
) -> Receipt:
    name = f"{program.source.name}-{secrets.token_hex(3)}"
    orders_file = private_dir(private_dir(cache_dir()) / "launches") / name
    write_private(orders_file, json.dumps(orders).encode())
    try:
        starter = script_command(str(Path(__file__).with_name("launcher.py")), str(orders_file))
        new = ("new-session", "-dP", "-F", "#{pane_id} #{socket_path}", "-s", name, *SIZE, *starter)
        # It stays after an early exit, so that its last words can be read.
        printed = await client.tmux(None, *new, ";", "set", "-w", "-t", f"={name}:", "remain-on-exit", "on")
        pane_id, _, socket = printed.rstrip("\n").partition(" ")
        pane = Pane(socket, pane_id)
        try:
            receipt = await _come_up(ground, program, pane, session_id, arrived)
        finally:
            with contextlib.suppress(TailtowerError):
                await client.tmux(socket, "set", "-wu", "-t", pane_id, "remain-on-exit")
    finally:
        orders_file.unlink(missing_ok=True)
    receipt.attach = client.attach_command(pane)
    return receipt


async def _come_up(
    ground: Ground,
    program: Program,
    pane: Pane,
    session_id: str | None,
    arrived: Arrived,
) -> Receipt:
    deadline, choice_since = time.monotonic() + START_SECONDS, None
    while time.monotonic() < deadline:
        await asyncio.sleep(LOOK_SECONDS)
        view = View(await client.capture(pane), program.recipe)
        if view.capture.dead:
            said = await client.tmux(pane.socket, "capture-pane", "-pJ", "-S", "-20", "-t", pane.id)
            await client.tmux(pane.socket, "kill-pane", "-t", pane.id)
            # Whole lines, since a key that is cut would escape masking.
            lines = [line for line in (said.rpartition("Pane is dead")[0].strip() or said).split("\n") if line.strip()]
            words = " ".join(" ".join(lines[-LAST_LINES:]).split())
            raise TailtowerError(f"{program.source.label} exited at once: {words}")
        if view.plain.strip():
            await ground.tower.sweep_gently()
        seen = session_in(ground, pane, program.source.name)
        session_id = seen or session_id
        if receipt := await arrived(seen, view):
            receipt.session = session_id
            return receipt
        # Whether to trust the folder, say. That is for a person to answer, and the agent keeps its prompt meanwhile.
        choice_since = (choice_since or time.monotonic()) if view.offers_choice and not view.asking else None
        if choice_since and time.monotonic() - choice_since > 1:
            return Receipt(session=session_id, outcome="held", obstacle="dialog_open")
    return Receipt(session=session_id, outcome="unconfirmed")
