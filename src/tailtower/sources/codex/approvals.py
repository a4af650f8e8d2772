"""The daemon's requests to a person, kept in step with their dialogs in the terminal."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec

from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.events import Change
from tailtower.model.requests import Request
from tailtower.sources.codex import CodexSource, threads
from tailtower.sources.codex.daemon import Status
from tailtower.sources.codex.records import FileEdit
from tailtower.sources.codex.rpc import ANSWER_SECONDS, Message, NoAnswerError, Rpc
from tailtower.sources.codex.tools import applied
from tailtower.sources.parsing import objects_at, text_at
from tailtower.sources.recipes.remote import Pending, Show
from tailtower.sources.requests import questions_in

COMMAND, PATCH = "item/commandExecution/requestApproval", "item/fileChange/requestApproval"
QUESTION = "item/tool/requestUserInput"
# What an approval grants besides the command or the patch.
_GRANTS = ("networkApprovalContext", "additionalPermissions", "grantRoot")
_WAITS = {"waitingOnApproval", "waitingOnUserInput"}


class _Open(NamedTuple):
    thread: str
    withdraw: Callable[[], None]
    closed: asyncio.Event


class Approvals:
    """It follows a thread only while that waits: a subscriber gets all its output, and keeps it in memory."""

    def __init__(self, rpc: Rpc, show: Show) -> None:
        self._rpc, self._show = rpc, show
        self._open: dict[int | str | None, _Open] = {}
        self._followed: set[str] = set()

    async def watch(self) -> None:
        try:
            for thread in await threads.loaded(self._rpc):
                with _passing_over():
                    await self._status(thread, await threads.status_of(self._rpc, thread))
            while message := await self._rpc.heard.get():
                with _passing_over():
                    await self._hear(message)
        finally:
            for request in self._open.values():
                request.withdraw()

    async def _hear(self, message: Message) -> None:
        given = message.params if isinstance(message.params, dict) else {}
        thread = text_at(given, "threadId")
        if message.method == "thread/status/changed":
            await self._status(thread, msgspec.convert(given.get("status"), Status))
        elif message.method == "serverRequest/resolved":
            self._close(given.get("requestId"))
        elif message.method in (COMMAND, PATCH, QUESTION) and message.id not in self._open:
            request, closed = await self._request(message.method, thread, given), asyncio.Event()
            self._open[message.id] = _Open(thread, self._show(self._pending(message, request, closed)), closed)

    async def _status(self, thread: str, status: Status) -> None:
        if _WAITS.isdisjoint(status.active_flags):
            for number in [number for number, request in self._open.items() if request.thread == thread]:
                self._close(number)
            if thread in self._followed:
                self._followed.remove(thread)
                await self._rpc.call("thread/unsubscribe", object, threadId=thread)
        elif thread not in self._followed:
            await threads.subscribe(self._rpc, thread)
            self._followed.add(thread)

    def _close(self, number: int | str | None) -> None:
        if request := self._open.pop(number, None):
            request.withdraw()
            request.closed.set()

    async def _request(self, method: str, thread: str, given: dict[str, Any]) -> Request:
        request = Request(session=f"{CodexSource.name}:{thread}", channel="daemon")
        request.title = text_at(given, "reason") or None
        if method == QUESTION:
            request.kind, request.tool, request.questions = "question", "request_user_input", questions_in(given)
            return request
        if method == PATCH:
            request.tool, request.changes = "apply_patch", await self._changes(thread, text_at(given, "itemId"))
            request.paths = tuple(change.path for change in request.changes)
        else:
            request.tool, request.command = "exec_command", text_at(given, "command") or None
            request.cwd = text_at(given, "cwd") or None
        grants = {key: given[key] for key in _GRANTS if given.get(key)}
        if given.get("kind", "command") != "command" and request.command:
            grants["kind"] = given["kind"]
        # Or a patch that cannot be shown would count as having details.
        request.input = grants if grants and (method == COMMAND or request.changes) else None
        return request

    async def _changes(self, thread: str, item_id: str) -> tuple[Change, ...]:
        turn = await threads.running_turn(self._rpc, thread)
        self._followed.add(thread)
        found = (change for item in (turn.items if turn else ()) if item.id == item_id for change in item.changes)
        edits = {
            one.path: FileEdit(
                type=one.kind.type, unified_diff=one.diff, content=one.diff, move_path=one.kind.move_path
            )
            for one in found
        }
        return applied(edits, None)

    def _pending(self, message: Message, request: Request, closed: asyncio.Event) -> Pending:
        given = message.params

        async def reply(**result: Any) -> None:
            if closed.is_set():
                raise ObstacleError("request_gone")
            await self._rpc.write(id=message.id, result=result)
            try:
                await asyncio.wait_for(closed.wait(), ANSWER_SECONDS)
            except TimeoutError:
                raise NoAnswerError from None

        async def decline() -> None:
            await (reply(answers={}) if request.kind == "question" else reply(decision="decline"))

        async def reject(reason: str) -> None:
            # A decision has no room for a reason. Sent after it, the reason would miss the model's next step.
            if reason:
                said = threads.input_of(f"I rejected that request. My reason: {reason}")
                place = {"threadId": given["threadId"], "expectedTurnId": given.get("turnId")}
                try:
                    await self._rpc.call("turn/steer", object, input=said, **place)
                except TailtowerError as error:
                    await decline()
                    raise TailtowerError(f"it was rejected, but the reason was not sent: {error}") from None
            await decline()

        async def answer(words: list[list[str]]) -> None:
            pairs = zip(objects_at(given, "questions"), words, strict=True)
            await reply(answers={text_at(asked, "id"): {"answers": chosen} for asked, chosen in pairs})

        return Pending(request, lambda: reply(decision="accept"), reject, answer)


@contextlib.contextmanager
def _passing_over() -> Iterator[None]:
    """One thread that has just closed, or one odd message, does not end the watch of the others."""
    try:
        yield
    except NoAnswerError:
        raise
    except (TailtowerError, ValueError, TypeError):
        pass
