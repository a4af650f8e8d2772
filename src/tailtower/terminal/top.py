"""The Textual app: keys and snapshots in, rows out."""

import asyncio
import logging
import signal
import sys
import time
from functools import partial

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.timer import Timer

from tailtower.app.feed import Feed
from tailtower.model.text import PrivacyLevel
from tailtower.terminal.following import Following
from tailtower.terminal.lines import best_line
from tailtower.terminal.rows import Sheet
from tailtower.terminal.screens import Screens

FAR = 1 << 30
AGE_SECONDS = 20
LONGEST_FILTER = 60
STEPS = {"up": -1, "k": -1, "down": 1, "j": 1, "home": -FAR, "g": -FAR, "end": FAR, "G": FAR}


class News(Message):
    pass


class Top(App[None]):
    """It draws in the terminal's own 16 colours, which suit any theme and take the fewest bytes."""

    CSS = "Sheet { height: 100%; }"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [Binding("ctrl+c", "quit", priority=True), Binding("ctrl+z", "suspend_process")]

    def __init__(
        self,
        level: PrivacyLevel,
        port: int | None,
        active_since: float | None,
        host: str | None = None,
        here: str | None = None,
    ) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"
        self._screens, self._sheet = Screens(level, host, here), Sheet()
        self._feed = Feed(partial(best_line, level, port), lambda _: self.post_message(News()), active_since)
        self._next_tick: Timer | None = None

    def compose(self) -> ComposeResult:
        yield self._sheet

    def on_mount(self) -> None:
        # Textual's stand-in has no descriptor, without which the tower's workers cannot start.
        sys.stderr = sys.__stderr__
        logging.basicConfig(handlers=[_Warnings(self._screens)], force=True)
        loop = asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(self.exit))  # So the terminal is restored.
        # A loop of its own, so that reading a long log never holds up a key.
        self.run_worker(lambda: asyncio.run(self._feed.run()), thread=True)

    def on_unmount(self) -> None:
        self._feed.stop()

    def on_news(self) -> None:
        if self._screens.snapshot is not self._feed.snapshot:
            self._screens.take(self._feed.snapshot)
            self._draw()

    def on_resize(self) -> None:
        self.call_later(self._draw)

    def on_key(self, event: events.Key) -> None:
        screens, page = self._screens, max(1, self.size.height - 10)
        steps = STEPS | {"pageup": -page, "pagedown": page, "space": page}
        if screens.typing and event.is_printable:
            screens.set_filter((screens.filter + (event.character or ""))[:LONGEST_FILTER])
        elif screens.typing and event.key == "backspace":
            screens.set_filter(screens.filter[:-1])
        elif event.key in steps:
            screens.move(steps[event.key])
        elif event.key == "enter" and not screens.following:
            screens.typing = False
            self._follow(screens.selected)
        elif event.key == "escape" and screens.following:
            self._follow(None)
        elif event.key == "escape":
            screens.typing = False
            screens.set_filter("")
        elif event.key == "slash" and not screens.following:
            screens.typing = True
        elif event.key == "q":
            self.exit()
        self._draw()

    def _follow(self, session_id: str | None) -> None:
        self._screens.following = Following(session_id) if session_id else None
        self._feed.follow([session_id] if session_id else [])

    def _draw(self) -> None:
        now = time.time()
        self._sheet.show(self._screens.rows(self.size.width, self.size.height, now))
        if self._next_tick:
            self._next_tick.stop()
        self._next_tick = self.set_timer(1 - now % 1 if self._screens.ticks else AGE_SECONDS, self._draw)


class _Warnings(logging.Handler):
    """Printed, they would land amid the board."""

    def __init__(self, screens: Screens) -> None:
        super().__init__(logging.WARNING)
        self._screens = screens

    def emit(self, record: logging.LogRecord) -> None:
        self._screens.warning = record.getMessage()
