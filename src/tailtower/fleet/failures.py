"""Errors, as they travel."""

from tailtower.fleet.wire import Failure
from tailtower.model.errors import (
    AgentError,
    BadRequestError,
    ForbiddenError,
    NotFoundError,
    ObstacleError,
    TailtowerError,
)

_KINDS = {"not_found": NotFoundError, "forbidden": ForbiddenError, "bad_request": BadRequestError, "agent": AgentError}


class UnreachableError(ObstacleError):
    def __init__(self, host: str) -> None:
        super().__init__("unreachable", f"{host} cannot be reached")


class MisreadError(TailtowerError):
    """An answer came, and could not be read."""

    def __init__(self, host: str) -> None:
        super().__init__(f"{host} answers in a form that this tailtower does not know")


def as_failure(error: TailtowerError) -> Failure:
    kind = next((name for name, kind in _KINDS.items() if isinstance(error, kind)), "other")
    return Failure(kind, str(error), error.obstacle if isinstance(error, ObstacleError) else None)  # type: ignore[arg-type]


def as_error(failure: Failure) -> TailtowerError:
    if failure.obstacle:
        return ObstacleError(failure.obstacle, failure.message)
    return _KINDS.get(failure.kind, TailtowerError)(failure.message)
