"""Messages in the shape of Google's GenAI library, and what the agents built on it have in common."""

import re
from typing import Any

import msgspec
from msgspec import Raw

from tailtower.model.events import Change, Fault, Outcome, Result
from tailtower.sources import changes
from tailtower.sources.faults import fault_of_status
from tailtower.sources.parsing import ABSENT, Camel, parse_or, text_at

CANCELLED = "[Operation Cancelled]"
_REFUSED = re.compile(r"User denied|did not allow|denied by policy|call was denied|permission was declined")
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,10})$(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*\Z", re.M)
_FAULT_WORDS: dict[Fault, re.Pattern[str]] = {
    "quota": re.compile(r"insufficient.(?:quota|balance)|arrearage|credit|daily|per ?day|(?:current|free \w+) quota"),
    "sign_in": re.compile(r"api.key.(?:not.valid|invalid|expired)"),
    "timeout": re.compile(r"timed? ?out"),
    "network": re.compile(r"fetch failed|connection error|econn|enotfound"),
}


class FunctionCall(Camel):
    id: str = ""
    name: str = ""
    args: Any = None


class FunctionResponse(Camel):
    id: str = ""
    name: str = ""
    response: dict[str, Any] = {}


class Media(Camel):
    mime_type: str = ""


class Part(Camel):
    text: str | None = None
    thought: bool | None = None
    function_call: FunctionCall | None = None
    function_response: FunctionResponse | None = None
    inline_data: Media | None = None


class _FileDiff(Camel):
    file_path: str | None = None
    file_diff: str = ""
    is_new_file: bool | None = None
    original_content: Raw = ABSENT


_FILE_DIFF = msgspec.json.Decoder(_FileDiff)


def words_of(parts: list[Part], thought: bool = False) -> str:
    return "".join(part.text for part in parts if part.text and bool(part.thought) == thought)


def images_in(parts: list[Part]) -> int:
    return sum(part.inline_data.mime_type.startswith("image/") for part in parts if part.inline_data)


def response_text(response: FunctionResponse | None) -> str:
    return text_at(response.response, "error", "output") if response else ""


def failure_outcome(text: str, cancelled: bool) -> Outcome:
    return "rejected" if _REFUSED.search(text, 0, 200) else "cancelled" if cancelled else "failed"


def exit_code_in(text: str) -> int | None:
    """From the lines that the shell tool puts after a command's output."""
    found = _EXIT_CODE.search(text, max(0, len(text) - 500))
    return int(found[1]) if found else None


def add_edit(result: Result, display: Raw, cwd: str | None) -> None:
    """What an edit really did, where its result says so."""
    edit = parse_or(_FILE_DIFF, display, _FileDiff())
    path = changes.absolute(edit.file_path, cwd) if edit.file_path else result.target
    if hunks := changes.hunks_in(edit.file_diff):
        created = edit.is_new_file if edit.is_new_file is not None else bytes(edit.original_content) == b"null"
        result.changes = (changes.from_hunks(path, hunks, "create" if created else "edit"),)
    elif path:
        result.changes = (Change(path),)


def fault_of(status: int | None, text: str) -> Fault:
    """Providers give one status to faults that a retry cures and to those that it does not, so the words count too."""
    words = text[:2000].lower()
    return next((fault for fault, pattern in _FAULT_WORDS.items() if pattern.search(words)), fault_of_status(status))
