"""uvicorn, made to sleep when idle, to drop stalled clients and to stop at once."""

import asyncio
import contextlib
import signal
from collections.abc import Callable, Generator

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from tailtower.server.web import WebApp

STALLED_SECONDS = 30
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]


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

    def __init__(self, app: WebApp, end_streams: Callable[[], None]) -> None:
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
        self._end_streams = end_streams
        self._stopping = asyncio.Event()

    @contextlib.contextmanager
    def capture_signals(self) -> Generator[None, None, None]:
        loop = asyncio.get_running_loop()
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(self._stopping.set))
        yield

    async def main_loop(self) -> None:
        await self._stopping.wait()
        self._end_streams()  # Open streams would hold the shutdown up.
