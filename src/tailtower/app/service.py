"""The tower and the web server on one event loop, until a signal stops them."""

import asyncio
import contextlib
import gc
import logging
import socket
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from tailtower.app.browser import open_browser
from tailtower.app.chat_host import ChatHost
from tailtower.app.private_line import private_line
from tailtower.app.web_server import WebServer
from tailtower.config.folders import data_dir
from tailtower.config.live import LiveConfig
from tailtower.config.schema import Config
from tailtower.control.gate import Gate
from tailtower.control.owned.survivors import end_survivors
from tailtower.model.protocols import Watched
from tailtower.server.access import Access
from tailtower.server.context import Context
from tailtower.server.doors import Doors
from tailtower.server.web import WebApp
from tailtower.store.browsers import BrowserStore
from tailtower.store.chat import ChatStore
from tailtower.tower.lookout import Lookout
from tailtower.tower.tower import Tower

# A client that is already waiting gets its first answers sooner if they do not share the GIL with the warming.
WARM_UP_SECONDS = 0.5
logger = logging.getLogger(__name__)


def run(
    listener: socket.socket,
    access: Access,
    door: Doors,
    config: LiveConfig,
    flags: Mapping[str, Any],
    demo: bool,
    browser_address: str | None,
) -> None:
    async def serve(sandbox: Path | None) -> None:
        async with asyncio.TaskGroup() as tasks, contextlib.AsyncExitStack() as cleanup:
            make_gate: Callable[[Tower, Callable[[], Config], bool], Gate] = Gate
            if sandbox:
                from tailtower.demo.gate import DemoGate
                from tailtower.demo.past import write_past
                from tailtower.demo.play import open_stage, play

                stage = open_stage(sandbox, time.time())
                write_past(stage)
                make_gate = partial(DemoGate, stage)
                cleanup.callback(tasks.create_task(play(stage)).cancel)
            tower = Tower(config.current, sandbox, searching=True)
            cleanup.push_async_callback(tower.close)
            cleanup.callback(tasks.create_task(Lookout(tower, config).run()).cancel)
            gate = make_gate(tower, lambda: config.current, bool(access.control_token))
            cleanup.push_async_callback(gate.aclose)
            cleanup.callback(tasks.create_task(end_survivors(tower)).cancel)
            if access.control_token:
                cleanup.callback(tasks.create_task(gate.run()).cancel)
            chat = None if demo else ChatHost(tower, gate, config, may_act=bool(access.control_token))
            browsers = cleanup.enter_context(contextlib.closing(BrowserStore(sandbox or data_dir())))
            port, prices_date = listener.getsockname()[1], tower.index.prices.date
            context = Context(tower, gate, access, door, config, flags, prices_date, demo, chat, browsers, port)
            context.storage_problem = lambda: tower.records.problem
            watched: Watched = tower
            if config.current.fleet.url and not demo:
                from tailtower.app.fleet_host import joined
                from tailtower.fleet.leases import Leases

                settings, steerable = config.current.fleet, bool(access.control_token)
                leases = Leases(str(settings.name), settings.heartbeat_seconds, ChatStore(tower.records.durable))
                member = joined(tower, gate, lambda: config.current, door, True, steerable, leases)
                fleet, context.actions = await cleanup.enter_async_context(member)
                context.sessions = watched = fleet
                door.other_machines = fleet.machine_names
                if chat:
                    chat.cover(context.sessions, context.actions, leases)
            if chat:
                cleanup.push_async_callback(_finish, tasks.create_task(chat.run(partial(door, "secrets"))))
            try:
                await cleanup.enter_async_context(private_line(tower, watched, door, port, demo))
            except OSError as error:  # Some file systems hold no sockets.
                logger.warning("`status` and `top` cannot reach this server, and will read the logs: %s", error)
            if browser_address:
                threading.Thread(target=open_browser, args=(browser_address,), daemon=True).start()
            # Not on a daemon thread: one that is inside RE2 when Python exits aborts the process.
            loop = asyncio.get_running_loop()
            warming = loop.call_later(WARM_UP_SECONDS, loop.run_in_executor, None, door().warm_up)
            cleanup.callback(warming.cancel)
            gc.freeze()  # What is loaded by now stays, so collections need not walk it.
            gc.enable()
            await WebServer(WebApp(context), tower.hub.close, gate.working).serve([listener])

    with contextlib.ExitStack() as stack:
        sandbox = None
        if demo:
            import tempfile

            sandbox = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="demo-", ignore_cleanup_errors=True)))
        asyncio.run(serve(sandbox))


async def _finish(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
