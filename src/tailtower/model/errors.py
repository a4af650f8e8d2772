"""Failures that a person can understand and act on."""


class TailtowerError(Exception):
    """Its message is one clear line, fit to show as it is."""


class NotFoundError(TailtowerError):
    """No session, event or job has that id."""


class ForbiddenError(TailtowerError):
    """That file is out of the session's reach."""


class BadRequestError(TailtowerError):
    """The request is ambiguous or breaks a stated limit."""
