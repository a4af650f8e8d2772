"""Failures that a person can understand and act on."""

from tailtower.model.steering import OBSTACLES, Obstacle


class OwnWords(str):
    """Marks a warning's argument that can quote nobody, such as a source's name. A log on disk keeps no other text."""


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
