"""uvicorn, made to sleep when idle, to drop stalled clients and to stop at once."""

import asyncio
import contextlib
import logging
import signal
import time
from collections.abc import Callable, Generator

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from tailtower.server.web import WebApp

STALLED_SECONDS = 30
SECOND_PRESS_SECONDS = 10
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
logger = logging.getLogger(__name__)


class Connection(HttpToolsProtocol):
    """Closing would wait until the client has read what is queued, so one that reads nothing is cut off."""

    _cut_off: asyncio.TimerHandle | None = None

    def pause_writing(self) -> None:
        super().pause_writing()
        self._cut_off = self.loop.call_later(STALLED_SECONDS, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._cut_off:
            self._cut_off.cancel()

    def shutdown(self) -> None:
        if self.flow.write_paused:
            self.transport.abort()
        else:
            super().shutdown()


class WebServer(uvicorn.Server):
    """Sleeps until it is stopped, where uvicorn's own loop would wake ten times a second."""

    def __init__(self, app: WebApp, end_streams: Callable[[], None], working: Callable[[], list[str]]) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                http=Connection,
                ws="none",
                lifespan="off",
                interface="asgi3",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                server_header=False,
                date_header=False,
                timeout_graceful_shutdown=1,
            )
        )
        self._end_streams, self._working = end_streams, working
        self._warned_at = float("-inf")
        self._stopping = asyncio.Event()

    @contextlib.contextmanager
    def capture_signals(self) -> Generator[None, None, None]:
        loop = asyncio.get_running_loop()
        # nohup has set SIGHUP to be ignored.
        for number in (one for one in STOP_SIGNALS if one == signal.SIGINT or signal.getsignal(one) != signal.SIG_IGN):
            signal.signal(
                number, lambda got, _: loop.is_closed() or loop.call_soon_threadsafe(self._asked_to_stop, got)
            )
        yield

    def _asked_to_stop(self, number: int) -> None:
        """Ctrl+C is a person's, who can think again. Any other signal will not come twice."""
        working = ", ".join(self._working())
        if working and time.monotonic() - self._warned_at > SECOND_PRESS_SECONDS:
            self._warned_at = time.monotonic()
            if number == signal.SIGINT:
                logger.warning("these agents are at work, and would end too: %s. Press Ctrl+C again to stop", working)
                return
            logger.warning("these agents were at work, and end too: %s", working)
        self._stopping.set()

    async def main_loop(self) -> None:
        await self._stopping.wait()
        self._end_streams()  # Open streams would hold the shutdown up.
