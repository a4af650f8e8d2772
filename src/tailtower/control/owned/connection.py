"""One child that speaks ACP. Messages stay plain JSON: agents send more than the library's types allow."""

import asyncio
import contextlib
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

from tailtower import __version__
from tailtower.config.programs import startable
from tailtower.control.owned.pipe import TOO_LARGE, Pipe, Streams
from tailtower.model.errors import AgentError, ObstacleError
from tailtower.processes.births import birth
from tailtower.processes.ending import Known, end_all, family_of
from tailtower.sources.parsing import object_at, text_at

Json = dict[str, Any]
PROTOCOL_VERSION = 1
PATIENCE_SECONDS = 60.0
EXIT_SECONDS = 2
_SIGN_IN = -32000
CANCELLED: Json = {"outcome": {"outcome": "cancelled"}}


class AgentGoneError(AgentError):
    pass


class Connection:
    """`start`, then `new_session` or `resume_session`, and `close` in any case.

    `on_update` gets each `session/update`. `on_permission` and `on_form` return the answer to such a request, and are
    cancelled if the agent withdraws it or dies. With no `on_permission`, nothing is ever allowed.
    """

    def __init__(
        self,
        label: str,
        on_update: Callable[[Json], None] = lambda _: None,
        on_permission: Callable[[Json], Awaitable[Json]] | None = None,
        on_form: Callable[[Json], Awaitable[Json]] | None = None,
        on_trouble: Callable[[str], None] = lambda _: None,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        self.label, self.native_id = label, ""
        self.capabilities: Json = {}
        self.family: list[Known] = []
        """The child, and all that were below it at the last `count_family`."""
        self.pid, self.started, self.spawned = 0, 0.0, 0.0
        self._on_update, self._on_permission, self._on_form = on_update, on_permission, on_form
        self._on_trouble, self.patience = on_trouble, patience
        self._rpc: Any = None

    async def start(self, command: Sequence[str], cwd: Path, environment: Mapping[str, str]) -> None:
        """`command` begins with a path that `program_path` gave, since Windows finds no `.cmd` by its bare name."""
        await self.spawn(command, cwd, environment)
        await self.initialize()

    async def spawn(self, command: Sequence[str], cwd: Path, environment: Mapping[str, str]) -> None:
        # In a group of its own, so that Ctrl+C reaches only the server, which may want to warn first.
        apart: Json = {"start_new_session": True}
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        pipes: Json = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            program, *words = startable(command)
            self._transport, self._streams = await asyncio.get_running_loop().subprocess_exec(
                Streams, program, *words, cwd=cwd, env=environment, **pipes, **apart
            )
        except (OSError, ValueError) as error:
            raise ObstacleError("agent_missing", f"{self.label} cannot be started: {error}") from None
        self.pid, self.spawned = self._transport.get_pid(), time.time()
        self.started = birth(self.pid) or 0.0
        self.family = [Known(self.pid, self.started)]
        self._pipe = Pipe(self._streams, self._too_large)

    async def initialize(self) -> None:
        library = await asyncio.to_thread(_library)
        self._rpc = library.Connection(self._handle, self._pipe)
        hello = {
            "protocolVersion": PROTOCOL_VERSION,
            "clientCapabilities": {"elicitation": {"form": {}}} if self._on_form else {},
            "clientInfo": {"name": "tailtower", "version": __version__},
        }
        answer = await self.call("initialize", hello)
        if answer.get("protocolVersion") != PROTOCOL_VERSION:
            raise AgentError(f"{self.label} does not speak version {PROTOCOL_VERSION} of ACP")
        self.capabilities = object_at(answer, "agentCapabilities")

    async def new_session(self, cwd: Path) -> Json:
        answer = await self.call("session/new", {"cwd": str(cwd), "mcpServers": []})
        self.native_id = text_at(answer, "sessionId")
        if not (self.native_id and self.native_id.isprintable()):
            raise AgentError(f"{self.label} gave the session no usable id")
        return answer

    async def resume_session(self, native_id: str, cwd: Path) -> Json:
        """A replay of its history reaches nobody."""
        resumes = object_at(self.capabilities, "sessionCapabilities").get("resume") is not None
        if not (resumes or self.capabilities.get("loadSession")):
            raise ObstacleError("unsupported", f"{self.label} cannot resume a session")
        method = "session/resume" if resumes else "session/load"
        answer = await self.call(method, {"sessionId": native_id, "cwd": str(cwd), "mcpServers": []})
        self.native_id = native_id
        return answer

    async def prompt(self, blocks: Sequence[Json]) -> Json:
        """Returns when the turn is over, however long it takes."""
        return await self._request("session/prompt", {"sessionId": self.native_id, "prompt": list(blocks)})

    async def cancel(self) -> None:
        with contextlib.suppress(ConnectionError, TimeoutError):
            notice = self._rpc.send_notification("session/cancel", {"sessionId": self.native_id})
            await asyncio.wait_for(notice, EXIT_SECONDS)

    async def call(self, method: str, parameters: Json) -> Json:
        try:
            return await asyncio.wait_for(self._request(method, parameters), self.patience)
        except TimeoutError:
            raise AgentError(f"{self.label} did not answer {method} within {self.patience:g} s") from None

    async def count_family(self) -> None:
        self.family = await asyncio.to_thread(family_of, self.family)

    async def wait_until_gone(self) -> AgentGoneError:
        await self._rpc.main_loop()
        return await self._gone()

    async def close(self) -> None:
        """Ends the child and all that it started."""
        if not self.pid:
            return
        await self.count_family()
        await (self._rpc or self._pipe).close()
        await self._exit_code()
        await end_all(self.family)
        await self._exit_code()
        self._transport.close()

    async def _request(self, method: str, parameters: Json) -> Json:
        from acp.exceptions import RequestError

        try:
            answer = await self._rpc.send_request(method, parameters)
        except ConnectionError:
            raise await self._gone() from None
        except RequestError as error:
            details = text_at(error.data, "details") if isinstance(error.data, dict) else ""
            verb = "needs a sign-in, in its own terminal" if error.code == _SIGN_IN else f"failed at {method}"
            raise AgentError(f"{self.label} {verb}: {_one_line(details or str(error))}") from None
        return answer if isinstance(answer, dict) else {}

    async def _handle(self, method: str, parameters: Any, is_notification: bool) -> Json | None:
        from acp.exceptions import RequestError

        parameters = parameters if isinstance(parameters, dict) else {}
        if is_notification:
            if method == "session/update" and parameters.get("sessionId") == self.native_id:
                self._on_update(object_at(parameters, "update"))
            return None
        if method == "session/request_permission":
            return await self._on_permission(parameters) if self._on_permission else CANCELLED
        if method == "elicitation/create" and self._on_form:
            return await self._on_form(parameters)
        raise RequestError.method_not_found(method)

    def _too_large(self) -> None:
        self._on_trouble(f"{self.label} sent {TOO_LARGE}, which was refused")

    async def _gone(self) -> AgentGoneError:
        if self._pipe.flooded:
            return AgentGoneError(f"{self.label} sent {TOO_LARGE}, and was ended")
        code = await self._exit_code()
        how = "closed its output" if code is None else f"exited with code {code}"
        words = _one_line(self._streams.last_words())
        return AgentGoneError(f"{self.label} {how}{words and f': {words}'}")

    async def _exit_code(self) -> int | None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._streams.exited.wait(), EXIT_SECONDS)
        return self._transport.get_returncode()


def _library() -> Any:
    """Without running the package's `__init__`, which takes a second to build message types that are not used here."""
    if "acp" not in sys.modules and (package := find_spec("acp")):
        sys.modules["acp"] = module_from_spec(package)
    return import_module("acp.connection")


def _one_line(text: str) -> str:
    return " ".join(text.split())
