"""JSON-RPC in both directions. The ACP library has this too, but builds types for a second when it is imported."""

import asyncio
import contextlib
import itertools
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from tailtower.control.owned.pipe import Pipe
from tailtower.sources.journal.calls import object_at
from tailtower.sources.parsing import text_at

Json = dict[str, Any]
NO_SUCH_METHOD = -32601
_INTERNAL_ERROR = -32603
_WITHDRAWN = -32800
_WITHDRAW = "$/cancel_request"
logger = logging.getLogger(__name__)


class RpcError(Exception):
    def __init__(self, code: object, text: str) -> None:
        super().__init__(text)
        self.code = code


class Peer:
    """`on_notice` and `on_request` start in the order of the messages. Sending may raise `ConnectionError`."""

    def __init__(
        self, pipe: Pipe, on_notice: Callable[[str, Json], None], on_request: Callable[[str, Json], Awaitable[Json]]
    ) -> None:
        self.ended = asyncio.Event()
        self._pipe, self._on_notice, self._on_request = pipe, on_notice, on_request
        self._numbers = itertools.count()
        self._asked: dict[str, asyncio.Future[Json | None]] = {}
        self._answering: dict[str, asyncio.Task[Json]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._start(self._listen())

    async def notify(self, method: str, parameters: Json) -> None:
        await self._send(method=method, params=parameters)

    async def request(self, method: str, parameters: Json) -> Json:
        number = next(self._numbers)
        awaited = self._asked[_key(number)] = asyncio.get_running_loop().create_future()
        try:
            await self._send(id=number, method=method, params=parameters)
            response = await awaited
        finally:
            if self._asked.pop(_key(number), None):
                self._start(self._offer(method=_WITHDRAW, params={"requestId": number}))
        if response is None:
            raise ConnectionError
        if "error" in response and "result" not in response:
            error = object_at(response, "error")
            text = text_at(object_at(error, "data"), "details") or text_at(error, "message")
            raise RpcError(error.get("code"), text or "no reason given")
        return object_at(response, "result")

    async def close(self) -> None:
        """Cancels the handlers that still run, except one that is the caller."""
        self._end()
        await self._pipe.close()
        others = self._tasks - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _listen(self) -> None:
        try:
            with contextlib.suppress(ConnectionError):
                while (message := await self._pipe.receive()) is not None:
                    self._take(message)
        finally:
            self._end()

    def _take(self, message: Json) -> None:
        method, parameters = text_at(message, "method"), object_at(message, "params")
        if not method:
            awaited = self._asked.pop(_key(message.get("id")), None)
            if awaited and not awaited.done():
                awaited.set_result(message)
        elif "id" in message:
            handler = self._answering[_key(message["id"])] = self._start(self._answer(method, parameters))
            self._start(self._respond(message["id"], handler))
        elif method != _WITHDRAW:
            asyncio.get_running_loop().call_soon(self._on_notice, method, parameters)
        elif withdrawn := self._answering.get(_key(parameters.get("requestId"))):
            withdrawn.cancel()

    async def _answer(self, method: str, parameters: Json) -> Json:
        try:
            return {"result": await self._on_request(method, parameters)}
        except RpcError as error:
            return _failure(error.code, str(error))
        except Exception:
            logger.exception("an agent's request could not be answered")
            return _failure(_INTERNAL_ERROR, "Internal error")

    async def _respond(self, request_id: object, handler: asyncio.Task[Json]) -> None:
        await asyncio.wait([handler])
        self._answering.pop(_key(request_id), None)
        outcome = _failure(_WITHDRAWN, "Request cancelled") if handler.cancelled() else handler.result()
        await self._offer(id=request_id, **outcome)

    async def _send(self, **message: object) -> None:
        if self.ended.is_set():
            raise ConnectionError
        await self._pipe.send({"jsonrpc": "2.0", **message})

    async def _offer(self, **message: object) -> None:
        with contextlib.suppress(ConnectionError):
            await self._send(**message)

    def _start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    def _end(self) -> None:
        self.ended.set()
        while self._asked:
            if not (awaited := self._asked.popitem()[1]).done():
                awaited.set_result(None)


def _key(request_id: object) -> str:
    """An id may be any JSON: a list is no key, and `true` would be found as 1."""
    return repr(request_id)


def _failure(code: object, text: str) -> Json:
    return {"error": {"code": code, "message": text}}
