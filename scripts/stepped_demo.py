"""`tailtower demo` on a clock that another process moves, for film_demo.py. The first argument is the clock's file."""

import asyncio
import mmap
import sys
import time
from pathlib import Path

from tailtower import cli
from tailtower.demo import play
from tailtower.demo.scenes import migration
from tailtower.demo.stage import Scene, Stage

# The demo opens with this agent already waiting. In the film it begins to wait while you watch.
MIGRATION_LATE_SECONDS = 61.5
on_time = migration.scene


def shared_clock(path: Path) -> memoryview:
    """Its one item is the Unix time, for every process that maps the file."""
    with path.open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("d")


def late(stage: Stage) -> Scene:
    yield MIGRATION_LATE_SECONDS
    yield from on_time(stage)


async def follow_clock(stage: Stage) -> None:
    while True:
        await asyncio.sleep(0.01)
        stage.advance(time.time(), live=True)


if __name__ == "__main__":
    clock = shared_clock(Path(sys.argv.pop(1)))
    time.time = lambda: clock[0]
    migration.scene, play.play = late, follow_clock
    cli.main()
