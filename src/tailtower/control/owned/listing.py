"""An agent's live list of models. ACP gives it only with a session, so an empty one is opened."""

import asyncio
import time
from collections import defaultdict

from tailtower.config.folders import private_dir
from tailtower.control.driver import Ground
from tailtower.control.owned.agents import AcpAgent
from tailtower.control.owned.connection import Connection
from tailtower.control.owned.options import Selector
from tailtower.model.steering import Choice, Models

FRESH_SECONDS = 300


class Listing:
    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        self._known: dict[str, tuple[float, Models]] = {}
        self._asking: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def of(self, agent: AcpAgent) -> Models:
        async with self._asking[agent.name]:
            known = self._known.get(agent.name)
            if not known or time.monotonic() - known[0] > FRESH_SECONDS:
                known = self._known[agent.name] = time.monotonic(), await self._ask(agent)
        return known[1]

    async def _ask(self, agent: AcpAgent) -> Models:
        # Not in a workspace, whose hooks and servers would run.
        folder = private_dir(private_dir(self._ground.tower.children.folder) / "empty")
        connection = Connection(agent.label, patience=self._ground.config().control.timeout_seconds)
        selector = Selector("model")
        try:
            await connection.start(agent.command(), folder, agent.environment(agent.presets[0]))
            selector.hear(await connection.new_session(folder))
        finally:
            await connection.close()
        default = selector.find(agent.settings.model, agent.label) if agent.settings.model else selector.current
        choices = [Choice(*choice) for choice in selector.choices.items()]
        return Models(choices, default if default in selector.choices else None)
