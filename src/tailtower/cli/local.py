"""The tower for one command. It shares the server's cache, and needs no server."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator

from tailtower.config.file import load_config
from tailtower.config.schema import Config
from tailtower.config.secrets import secret_values
from tailtower.model.protocols import Actions, Sessions
from tailtower.model.text import PrivacyLevel
from tailtower.privacy.door import Door
from tailtower.tower.tower import Tower

PROGRESS_SECONDS = 0.3


@contextlib.asynccontextmanager
async def local_tower(
    level: PrivacyLevel, config: Config | None = None, searching: bool = False
) -> AsyncIterator[tuple[Tower, Door]]:
    """With every log read."""
    config = config or load_config()
    tower = Tower(config, searching=searching)
    try:
        await _read_with_progress(tower)
        yield tower, Door(level, config.privacy, secret_values(config))
    finally:
        await tower.close()


@contextlib.asynccontextmanager
async def with_fleet(tower: Tower, gate: Actions, config: Config) -> AsyncIterator[tuple[Sessions, Actions]]:
    """Those of the whole fleet, which a command joins as a guest. With no fleet, the two that were given."""
    if not config.fleet.url:
        yield tower, gate
        return
    from tailtower.app.fleet_host import joined

    def door(level: PrivacyLevel) -> Door:
        return Door(level, config.privacy, secret_values(config))

    async with joined(tower, gate, lambda: config, door, serving=False) as both:
        yield both


async def _read_with_progress(tower: Tower) -> None:
    reading, shown = asyncio.create_task(tower.settle()), ""
    while not (await asyncio.wait([reading], timeout=PROGRESS_SECONDS))[0]:
        if sys.stderr.isatty() and (progress := tower.indexer.progress()):
            shown = f"Reading logs: {progress.logs_done} of {progress.logs_total}"
            print(shown, end="\r", file=sys.stderr, flush=True)
        await tower.records.save()
    if shown:
        print(" " * len(shown), end="\r", file=sys.stderr, flush=True)
    reading.result()
