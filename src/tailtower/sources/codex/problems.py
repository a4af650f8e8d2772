"""Why a turn failed. The provider's text is looked at for a status, and not kept."""

import re

from tailtower.model.events import Fault, Problem
from tailtower.sources.codex.records import Failure
from tailtower.sources.faults import fault_of_status

_FAULTS: dict[str, Fault] = {
    "usage_limit_exceeded": "quota",
    "unauthorized": "sign_in",
    "rate_limit_exceeded": "rate_limit",
    "server_overloaded": "server",
    "internal_server_error": "server",
    "context_window_exceeded": "bad_request",
    "bad_request": "bad_request",
    "http_connection_failed": "network",
    "response_stream_connection_failed": "network",
    "response_stream_disconnected": "network",
}
_STATUS = re.compile(r"(?:unexpected status|last status:) (\d{3})\b")


def problem_of(failure: Failure) -> Problem:
    info = failure.codex_error_info or ""
    name, details = next(iter(info.items())) if isinstance(info, dict) else (info, None)
    status = details.get("http_status_code") if isinstance(details, dict) else None
    if not isinstance(status, int):
        status = int(found[1]) if (found := _STATUS.search(failure.message[:80])) else None
    if status and _FAULTS.get(name) != "quota":
        return Problem(fault_of_status(status), status)
    dropped = failure.message.startswith("stream disconnected")
    return Problem(_FAULTS.get(name, "network" if dropped else "other"), status)
