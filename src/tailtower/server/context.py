"""What a running server answers from."""

import asyncio
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from tailtower.config.live import LiveConfig
from tailtower.config.public_url import SAME
from tailtower.config.schema import Config, Server
from tailtower.model.protocols import Actions, Chats, Sessions
from tailtower.server.access import Access
from tailtower.server.doors import Doors
from tailtower.server.meters import Sampler
from tailtower.store.browsers import BrowserStore

RESTART_KEYS = ("port", "allow_control")


class Context:
    """`flags` are the `[server]` keys given on the command line, which beat the file."""

    def __init__(
        self,
        sessions: Sessions,
        actions: Actions,
        access: Access,
        door: Doors,
        config: LiveConfig,
        flags: Mapping[str, Any],
        prices_date: str,
        demo: bool,
        chat: Chats | None,
        browsers: BrowserStore,
        port: int,
        storage_problem: Callable[[], str | None],
    ) -> None:
        self.sessions, self.access, self.prices_date, self.demo = sessions, access, prices_date, demo
        self.actions, self.door, self.chat, self.browsers = actions, door, chat, browsers
        self.saving = asyncio.Lock()
        self.config, self._flags, self._port = config, flags, port
        self._at_start = self._server_settings()
        self.meters, self.storage_problem = Sampler(), storage_problem

    @property
    def settings(self) -> Config:
        return self.config.current

    @property
    def public_url(self) -> str | None:
        self.config.refresh()
        return self._server_settings().public_url or None

    def restart_command(self) -> str:
        if not self.access.is_shown:  # In the background, flags would last only until the next login.
            return "tailtower init"
        words = ["tailtower", *["demo"] * self.demo, "--allow-control", "--no-stream-mode", "--replace"]
        # PORT may be set where this server was started, and not where the command is typed.
        if not self._port == self.settings.server.port == Server().port:
            words += ["--port", str(self._port)]
        if public_url := self._flags.get("public_url"):
            words += ["--public-url", SAME if self.door().level == "stream" else public_url]
        return shlex.join(words)

    def config_problem(self) -> str | None:
        now = self._server_settings()
        waiting = [f"server.{key}" for key in RESTART_KEYS if getattr(now, key) != getattr(self._at_start, key)]
        return self.config.problem or (f"A change waits for a restart: {', '.join(waiting)}" if waiting else None)

    def _server_settings(self) -> Server:
        return replace(self.config.current.server, **self._flags)
