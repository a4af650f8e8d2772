"""The tower and the web server on one event loop, until a signal stops them."""

import asyncio
import contextlib
import gc
import signal
import socket
import threading
from collections.abc import Callable, Generator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn

from tailtower.app.browser import open_browser
from tailtower.config.live import LiveConfig
from tailtower.server.access import Access
from tailtower.server.context import Context
from tailtower.server.web import WebApp
from tailtower.tower.lookout import Lookout
from tailtower.tower.tower import Tower

# Long enough for a waiting client to get its first list.
WARM_UP_SECONDS = 0.05
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]


class WebServer(uvicorn.Server):
    """Sleeps until it is stopped, where uvicorn's own loop would wake ten times a second."""

    def __init__(self, app: WebApp, tower: Tower) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                http="httptools",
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
        self._tower = tower
        self._stopping = asyncio.Event()

    @contextlib.contextmanager
    def capture_signals(self) -> Generator[None, None, None]:
        loop = asyncio.get_running_loop()
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(self._stopping.set))
        yield

    async def main_loop(self) -> None:
        await self._stopping.wait()
        self._tower.hub.close()  # Open streams would hold the shutdown up.


def in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def run(
    listener: socket.socket,
    access: Access,
    config: LiveConfig,
    flags: Mapping[str, Any],
    demo: bool,
    browser_address: str | None,
) -> None:
    async def serve(sandbox: Path | None) -> None:
        async with asyncio.TaskGroup() as tasks, contextlib.AsyncExitStack() as cleanup:
            if sandbox:
                from tailtower.demo.play import play

                cleanup.callback(tasks.create_task(play(sandbox)).cancel)
                await asyncio.sleep(0)  # Lets it write the back stories.
            tower = Tower(config.current, sandbox)
            cleanup.push_async_callback(tower.close)
            cleanup.callback(tasks.create_task(Lookout(tower, config).run()).cancel)
            context = Context(tower, access, config, flags, tower.index.prices.date, demo)
            if browser_address:
                in_background(partial(open_browser, browser_address))
            warming = asyncio.get_running_loop().call_later(WARM_UP_SECONDS, in_background, context.door().warm_up)
            cleanup.callback(warming.cancel)
            gc.freeze()  # What is loaded by now stays, so collections need not walk it.
            await WebServer(WebApp(context), tower).serve([listener])

    with contextlib.ExitStack() as stack:
        sandbox = None
        if demo:
            import tempfile

            sandbox = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="demo-", ignore_cleanup_errors=True)))
        asyncio.run(serve(sandbox))
