"""The tower and the web server on one event loop, until a signal stops them."""

import asyncio
import contextlib
import gc
import logging
import socket
import threading
import time
from collections.abc import Callable, Coroutine, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from tailtower.app.browser import open_browser
from tailtower.app.chat_host import ChatHost, Reach
from tailtower.app.private_line import private_line
from tailtower.app.web_server import WebServer
from tailtower.config.folders import data_dir
from tailtower.config.live import LiveConfig
from tailtower.config.schema import Config
from tailtower.control.gate import Gate
from tailtower.control.owned.survivors import end_survivors
from tailtower.server.access import Access
from tailtower.server.context import Context
from tailtower.server.doors import Doors
from tailtower.server.web import WebApp
from tailtower.store.browsers import BrowserStore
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
            parts = _Parts(tasks, cleanup, config, door, may_act=bool(access.control_token))
            tower, gate = parts.open_tower(sandbox)
            reach = await parts.join_fleet(tower, gate) if config.current.fleet.url and not demo else Reach(tower, gate)
            port = listener.getsockname()[1]
            context = Context(
                sessions=reach.sessions,
                actions=reach.actions,
                access=access,
                door=door,
                config=config,
                flags=flags,
                prices_date=tower.index.prices.date,
                demo=demo,
                browsers=cleanup.enter_context(contextlib.closing(BrowserStore(sandbox or data_dir()))),
                chat=None if demo else parts.open_chat(tower, reach),
                port=port,
                storage_problem=lambda: tower.records.problem,
            )
            try:
                await cleanup.enter_async_context(private_line(tower, reach.sessions, door, port, demo))
            except OSError as error:  # Some file systems hold no sockets.
                logger.warning("`status` and `top` cannot reach this server, and will read the logs: %s", error)
            if browser_address:
                threading.Thread(target=open_browser, args=(browser_address,), daemon=True).start()
            parts.warm_up_soon()
            gc.freeze()  # What is loaded by now stays, so collections need not walk it.
            gc.enable()
            await WebServer(WebApp(context), tower.hub.close, gate.working).serve([listener])

    with contextlib.ExitStack() as stack:
        sandbox = None
        if demo:
            import tempfile

            sandbox = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="demo-", ignore_cleanup_errors=True)))
        asyncio.run(serve(sandbox))


class _Parts:
    """Starts each part of a server. `cleanup` ends them, the last first."""

    def __init__(
        self,
        tasks: asyncio.TaskGroup,
        cleanup: contextlib.AsyncExitStack,
        config: LiveConfig,
        door: Doors,
        may_act: bool,
    ) -> None:
        self._tasks, self._cleanup, self._config, self._door, self._may_act = tasks, cleanup, config, door, may_act

    def open_tower(self, sandbox: Path | None) -> tuple[Tower, Gate]:
        make_gate = self._play_demo(sandbox) if sandbox else Gate
        tower = Tower(self._config.current, sandbox, searching=True)
        self._cleanup.push_async_callback(tower.close)
        self._start(Lookout(tower, self._config).run())
        gate = make_gate(tower, lambda: self._config.current, self._may_act)
        self._cleanup.push_async_callback(gate.aclose)
        self._start(end_survivors(tower))
        if self._may_act:
            self._start(gate.run())
        return tower, gate

    async def join_fleet(self, tower: Tower, gate: Gate) -> Reach:
        from tailtower.app.fleet_host import as_member

        member = as_member(tower, gate, lambda: self._config.current, self._door, steerable=self._may_act)
        fleet, actions, leases = await self._cleanup.enter_async_context(member)
        self._door.other_machines = fleet.machine_names  # The fleet needs the doors first.
        return Reach(fleet, actions, leases)

    def open_chat(self, tower: Tower, reach: Reach) -> ChatHost:
        chat = ChatHost(tower, reach, self._config, partial(self._door, "secrets"), self._may_act)
        self._cleanup.push_async_callback(_finish, self._tasks.create_task(chat.run()))
        return chat

    def warm_up_soon(self) -> None:
        """Not on a daemon thread: one that is inside RE2 when Python exits aborts the process."""
        loop = asyncio.get_running_loop()
        warming = loop.call_later(WARM_UP_SECONDS, loop.run_in_executor, None, self._door().warm_up)
        self._cleanup.callback(warming.cancel)

    def _play_demo(self, sandbox: Path) -> Callable[[Tower, Callable[[], Config], bool], Gate]:
        """Returns what makes the demo's gate."""
        from tailtower.demo.gate import DemoGate
        from tailtower.demo.past import write_past
        from tailtower.demo.play import open_stage, play

        stage = open_stage(sandbox, time.time())
        write_past(stage)
        self._start(play(stage))
        return partial(DemoGate, stage)

    def _start(self, work: Coroutine[None, None, None]) -> None:
        self._cleanup.callback(self._tasks.create_task(work).cancel)


async def _finish(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
