"""The one way in and the one way out: each request passes the guard, and each answer the privacy door."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import Any

import msgspec
from starlette import routing
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Message, Receive, Scope, Send

from tailtower.model.errors import (
    AgentError,
    BadRequestError,
    ForbiddenError,
    NotFoundError,
    ObstacleError,
    TailtowerError,
)
from tailtower.model.session import EventPage, SessionList
from tailtower.model.steering import OBSTACLES
from tailtower.privacy.door import Door, DoorShutError
from tailtower.server.access import MASK_HEADER, Caller, RefusedError, Right, check_origin
from tailtower.server.context import Context
from tailtower.server.event_stream import step_stream, update_stream
from tailtower.server.messages import Done, Failure
from tailtower.server.revocable import Revocable
from tailtower.server.route import Asked, Route
from tailtower.server.routes import ROUTES
from tailtower.server.static import page_routes

SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; connect-src 'self'; "
        "worker-src 'self'; manifest-src 'self'; img-src 'self' data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
NOT_FOR_PAIRED = (
    "a paired browser cannot do this, since it would outlast the pairing: use the address that tailtower printed, "
    "or its commands"
)
# More sessions or events than this take so long to mask that live updates would wait.
MASKED_ON_THE_LOOP = 500
_STATUSES = {NotFoundError: 404, BadRequestError: 400, ForbiddenError: 403, ObstacleError: 409, AgentError: 502}


class WebApp:
    def __init__(self, context: Context) -> None:
        self._context = context
        api = [routing.Route(route.path, partial(self._answer, route), methods=[route.method]) for route in ROUTES]
        rest = routing.Route("/api/{rest:path}", self._no_such_route, methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
        self._router = routing.Router([*api, rest, *page_routes()], redirect_slashes=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SAFETY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            check_origin(scope["method"], Request(scope).headers, self._context.public_url)
            await self._router(scope, receive, send_safely)
        except (TailtowerError, HTTPException) as error:
            await self._refusal(error)(scope, receive, send_safely)
        except ClientDisconnect:
            pass

    async def _answer(self, route: Route, request: Request) -> Response:
        context = self._context
        caller = self._admit(request, route.right)
        if caller.browser and route.grants:
            raise RefusedError(403, NOT_FOR_PAIRED)
        try:
            body = await _body(request, route) if route.body else None
            parameters = _parameters(request, route.parameters)
        except (ValueError, RecursionError) as error:
            raise BadRequestError(f"bad request: {error}") from None
        door = partial(self._door, request)
        self._check_paired(caller)  # A body may take long to come, and an answer to be made.
        answering = route.handler(Asked(context, parameters, body, caller, request.headers, door))
        value = await (_while_wanted(answering, request) if route.costly else answering)
        door().mask("")  # A shut door is reported now, while a status can still be sent.
        answer = await self._response(route, value, parameters, door)
        if caller.browser and isinstance(answer, StreamingResponse):
            return Revocable(answer, partial(self._is_paired, caller))
        if not isinstance(value, Done):  # A browser may revoke itself.
            self._check_paired(caller)
        return answer

    async def _response(self, route: Route, value: Any, parameters: object, door: Callable[[], Door]) -> Response:
        if route.answer == "stream":
            return update_stream(value, door)
        if route.answer == "steps":
            return step_stream(value, door)
        if route.answer == "markdown":
            from tailtower.history.export import export

            return StreamingResponse(export(self._context.sessions, value, door()), media_type="text/markdown")
        if route.answer == "csv":
            return Response(value, media_type="text/csv")
        if route.answer == "unmasked":
            return _json(value)
        whole = route.answer == "whole" or getattr(parameters, "whole", False)
        show = partial(door().show, value, whole=whole)
        return _json(await asyncio.to_thread(show) if _is_long(value) else show())

    def _admit(self, request: Request, right: Right) -> Caller:
        context = self._context
        return context.access.admit(request.headers, right, context.door().level, context.browsers)

    def _is_paired(self, caller: Caller) -> bool:
        return self._context.browsers.holder(caller.token) is not None

    def _check_paired(self, caller: Caller) -> None:
        if caller.browser and not self._is_paired(caller):
            raise RefusedError(401, "this pairing was revoked")

    def _door(self, request: Request) -> Door:
        door = self._context.door()
        return self._context.door("secrets") if door.level == "off" and MASK_HEADER in request.headers else door

    async def _no_such_route(self, request: Request) -> Response:
        self._admit(request, "read")
        raise NotFoundError("no such route: see /api/openapi.json")

    def _refusal(self, error: TailtowerError | HTTPException) -> Response:
        if isinstance(error, HTTPException):
            return _json(Failure(error.detail), error.status_code)
        if isinstance(error, RefusedError):  # Fixed words, and the caller may hold no token.
            return _json(Failure(str(error)), error.status)
        if not isinstance(error, DoorShutError):
            try:
                obstacle = error.obstacle if isinstance(error, ObstacleError) else None
                failure = Failure(str(error), obstacle, stock=str(error) in OBSTACLES.values())
                status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
                return _json(self._context.door().show(failure), status)
            except DoorShutError as shut:
                error = shut
        return _json(Failure(str(error)), 503)


async def _while_wanted(answering: Awaitable[Any], request: Request) -> Any:
    async def until_gone() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    work, leaving = asyncio.ensure_future(answering), asyncio.create_task(until_gone())
    try:
        await asyncio.wait([work, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise ClientDisconnect
        return work.result()
    finally:
        work.cancel()
        leaving.cancel()


def _is_long(value: object) -> bool:
    if isinstance(value, SessionList):
        return len(value.sessions) > MASKED_ON_THE_LOOP
    return isinstance(value, EventPage) and len(value.events) > MASKED_ON_THE_LOOP


def _json(value: object, status: int = 200) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response(msgspec.json.encode(value), status, headers, "application/json")


async def _body(request: Request, route: Route) -> Any:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > route.largest_body:
            raise RefusedError(413, f"the body is over {route.largest_body >> 20} MiB")
    return msgspec.json.decode(body, type=route.body)


@cache
def _lists_of(kind: type[msgspec.Struct]) -> set[str]:
    return {field.name for field in msgspec.structs.fields(kind) if field.default_factory is list}


def _parameters(request: Request, kind: type[msgspec.Struct]) -> Any:
    query = request.query_params
    lists = _lists_of(kind)
    given = {name: query.getlist(name) if name in lists else query[name] for name in query if query[name]}
    return msgspec.convert(given | request.path_params, kind, strict=False)
