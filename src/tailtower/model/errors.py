"""Failures that a person can understand and act on."""

from tailtower.model.steering import OBSTACLES, Obstacle


class OwnWords(str):
    """Marks a warning's argument or an error's message that can quote nobody. A log on disk keeps no other text."""


class Quoting(str):
    """An error's message that quotes another program. A log on disk keeps `own` in its place."""

    own: str

    def __new__(cls, message: str, own: str = "") -> "Quoting":
        made = super().__new__(cls, message)
        made.own = own
        return made


class TailtowerError(Exception):
    """Its message is one clear line, fit to show as it is."""


class NotFoundError(TailtowerError):
    """No session, event or job has that id."""


class ForbiddenError(TailtowerError):
    """That file is out of the session's reach."""


class BadRequestError(TailtowerError):
    """The request is ambiguous or breaks a stated limit."""


class AgentError(TailtowerError):
    """It may quote the agent, and so its provider: show it through the privacy door, and store it nowhere."""


class ObstacleError(TailtowerError):
    """An action that cannot be carried out as things stand."""

    def __init__(self, obstacle: Obstacle, message: str | None = None) -> None:
        super().__init__(message or OBSTACLES[obstacle])
        self.obstacle = obstacle
