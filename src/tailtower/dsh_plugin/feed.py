"""What the plugin's host half runs and reads: a line of JSON for each change. The token never leaves this process."""

import asyncio
import logging
import sys
import time
from contextlib import AbstractAsyncContextManager

import msgspec

from tailtower.app.background import ensure_server, start_hud, watching_server
from tailtower.app.feed import Feed, Snapshot
from tailtower.app.parent import when_input_ends
from tailtower.app.remote import Remote, to_server
from tailtower.config.file import load_config
from tailtower.dsh_plugin.pills import offline, pills_of
from tailtower.model.errors import TailtowerError
from tailtower.model.pill import PillNews, Pills
from tailtower.server.access import MASK_HEADER

logger = logging.getLogger(__name__)


class Teller:
    def __init__(self) -> None:
        self._told: dict[str, Pills] = {}
        self._was_live: bool | None = None

    def tell(self, snapshot: Snapshot) -> None:
        live = snapshot.link == "live"
        pills = pills_of(snapshot.sessions, time.time()) if live else {}
        changed = {one: pills.get(one) for one in self._told | pills if pills.get(one) != self._told.get(one)}
        if changed or live != self._was_live:
            sys.stdout.buffer.write(msgspec.json.encode(PillNews(changed, None if live else offline())) + b"\n")
            sys.stdout.buffer.flush()
        self._told, self._was_live = pills, live


def run_feed(start: bool) -> None:
    """Until stdin closes, which it does however dsh ends."""
    if start:
        try:
            _start_what_is_set()
        except TailtowerError as error:
            logger.warning("%s", error)
    feed = Feed(_connect, Teller().tell, subagents=True)
    when_input_ends(feed.stop)
    asyncio.run(feed.run())


def _start_what_is_set() -> None:
    settings = load_config().pill
    if settings.start_server or settings.start_hud:
        ensure_server()
    if settings.start_hud:
        start_hud()


def _connect() -> AbstractAsyncContextManager[Remote]:
    """Never to a demo, which knows nothing of dsh's real sessions."""
    running = watching_server()
    if running is None:
        raise TailtowerError("no tailtower is running")
    return to_server(running.port, {MASK_HEADER: "secrets"})
