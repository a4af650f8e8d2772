"""What a provider's HTTP status means."""

from tailtower.model.events import Fault

_BY_STATUS: dict[int, Fault] = {
    401: "sign_in",
    402: "quota",
    403: "sign_in",
    408: "timeout",
    429: "rate_limit",
    504: "timeout",
}


def fault_of_status(status: int | None) -> Fault:
    if status is None:
        return "other"
    return _BY_STATUS.get(status) or ("server" if status >= 500 else "bad_request")
