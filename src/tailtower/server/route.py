"""What a route is. A handler returns a value, and has no way to answer except through the guard and the door."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from starlette.datastructures import Headers

from tailtower.model.audit import Actor
from tailtower.privacy.door import Door
from tailtower.server.access import Caller, Right, surface_of
from tailtower.server.context import Context


class Nothing(Struct):
    pass


class SessionParameters(Struct):
    id: str


class Asked(NamedTuple):
    context: Context
    parameters: Any
    body: Any
    caller: Caller
    headers: Headers
    door: Callable[[], Door]

    @property
    def actor(self) -> Actor:
        return Actor(surface_of(self.headers), self.context.access.name_of(self.caller))


class Route(NamedTuple):
    """`parameters` come from the path and the query. `answer` says how the result passes the door.

    A route that `grants` gives access which revoking a pairing would not take back, so no paired browser may use it.
    One that is `costly` is given up when its asker leaves.
    """

    method: Literal["GET", "POST"]
    path: str
    handler: Callable[[Asked], Awaitable[Any]]
    returns: Any
    parameters: type[Struct] = Nothing
    body: Any = None
    right: Right = "read"
    answer: Literal["clipped", "whole", "stream", "steps", "markdown", "csv", "unmasked"] = "clipped"
    largest_body: int = 1 << 20
    grants: bool = False
    costly: bool = False
