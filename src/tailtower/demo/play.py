"""The demo's cast."""

import asyncio
import time
from pathlib import Path

from tailtower.demo.scenes import audit, checkout, comments, migration, orders, outage, release
from tailtower.demo.stage import Stage


def open_stage(home: Path, now: float) -> Stage:
    """Writes what every agent has done up to `now`."""
    stage = Stage(home, now)
    stage.start(release.scene(stage), seconds_ago=3 * 3600)
    stage.start(outage.scene(stage), seconds_ago=11 * 60)
    stage.start(migration.scene(stage), seconds_ago=75)
    stage.start(orders.scene(stage), seconds_ago=62)
    stage.start(audit.scene(stage), seconds_ago=24)
    stage.start(checkout.scene(stage), seconds_ago=80)
    stage.start(comments.scene(stage), seconds_ago=50)
    stage.advance(now)
    return stage


async def play(stage: Stage) -> None:
    """Plays until cancelled."""
    try:
        while True:
            await asyncio.sleep(stage.next_cue - time.time())
            stage.advance(time.time(), live=True)
    finally:
        stage.close()
