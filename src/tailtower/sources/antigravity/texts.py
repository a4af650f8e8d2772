"""The markers in a step's text. They count only at its start: output and file text can hold the same words."""

import re
from typing import NamedTuple

from tailtower.model.events import Fault, Problem
from tailtower.sources.faults import fault_of_status
from tailtower.sources.parsing import unix_time

TOOL_ERROR = "Encountered error in step execution:"
DENIAL = "user denied permission"
BACKGROUND = re.compile(r"Tool is running as a background task with task id: (\S*task-(\d{1,12}))")
TASK_END = re.compile(r'Task id "[^"\n]{1,200}" (finished|was cancell?ed) with result:')
TASK_KILLED = re.compile(r'Task "([^"\n]{1,200})" cancell?ed')
ALL_STOPPED = "[Notice] All your subagents and background tasks have been stopped"
CHECKPOINT = re.compile(r"\s*\{\{ CHECKPOINT (\d{1,9}) \}\}")

_STAMP = re.compile(r"\s*(Created|Completed) At: (\S+)[ \r]*\n?")
_EXIT = re.compile(
    r"\s*(?:The command completed successfully"
    r"|(?:The command failed with exit code:|(?:The c|C)ommand exited with code) (-?\d{1,10}))\.?"
    r"(?:\s*(?:Output|Command output):\r?\n?\t*)?"
)
_MESSAGE = re.compile(r"\[Message\] timestamp=\S* sender=(\S*) priority=(\S*) content=")
_MODEL = re.compile(r"`Model Selection` from .{1,100}? to (.{1,100}?)\.(?:\s|<|$)")
_OBJECTIVE = re.compile(r"^# USER Objective:\s*(.+)", re.MULTILINE)
_SUBAGENT = re.compile(r'"conversationId":\s*"([\w-]{1,80})"')
_TITLE = re.compile(rb'(?:^|\s)title:\s*"((?:[^"\\]|\\.)*)"')
_INVALID_CALL = ("There was a problem parsing the tool call", "Error invalid tool call")
_FAULTS: dict[Fault, str] = {
    "quota": r"quota|out of credits|exhausted your",
    "sign_in": r"unauthenticated|not (?:logged|signed) in",
    "empty_reply": r"cannot both be empty",
    "network": r"unreachable|request failed|stream reading error",
}


class Message(NamedTuple):
    sender: str
    wakes: bool
    text: str


def request_of(content: str) -> tuple[str, str | None]:
    """What the person typed, and the model that they chose with it."""
    typed, closed, rest = content.rpartition("</USER_REQUEST>")
    chosen = _MODEL.search(rest.partition("<USER_SETTINGS_CHANGE>")[2])
    return (typed.partition("<USER_REQUEST>")[2] if closed else content).strip(), chosen[1] if chosen else None


def message_of(content: str) -> Message:
    head = _MESSAGE.search(content)
    if head is None:
        return Message("", True, content)
    text = content[head.end() :].rstrip().removesuffix("</SYSTEM_MESSAGE>").rstrip()
    return Message(head[1], not head[2].endswith("_LOW"), text)


def unstamped(content: str) -> tuple[str, float, float]:
    """A result's text, and when it began and ended; 0 where it does not say."""
    times, position = {"Created": 0.0, "Completed": 0.0}, 0
    while stamp := _STAMP.match(content, position):
        times[stamp[1]], position = times[stamp[1]] or unix_time(stamp[2], 0), stamp.end()
    return content[position:].lstrip(), times["Created"], times["Completed"]


def exit_of(text: str) -> tuple[int | None, str]:
    """A command's exit code, and its output."""
    found = _EXIT.match(text)
    return (int(found[1] or 0), text[found.end() :]) if found else (None, text)


def diff_of(text: str) -> list[str]:
    block = text.partition("[diff_block_start]\n")[2].rpartition("[diff_block_end]")[0]
    return block.removesuffix("\n").split("\n") if block else []


def subagents_of(text: str) -> list[str]:
    return _SUBAGENT.findall(text) if text.startswith("Created the following subagent") else []


def objective_of(checkpoint: str) -> str | None:
    found = _OBJECTIVE.search(checkpoint)
    return found[1].strip() if found else None


def is_invalid_call(text: str) -> bool:
    return text.startswith(_INVALID_CALL)


def problem_of(text: str, code: int | None) -> Problem:
    status = code if code and 400 <= code < 600 else None  # Smaller codes are gRPC's.
    named = (fault for fault, words in _FAULTS.items() if re.search(words, text[:2000], re.IGNORECASE))
    fault = next(named, None) or fault_of_status(status)
    # In real transcripts another try follows every error that has a code, and every empty reply.
    retrying = fault in ("rate_limit", "server", "network", "timeout") if code else fault == "empty_reply"
    return Problem(fault, status, retrying)


def annotated_title(annotation: bytes) -> str | None:
    """Protobuf's text format, in which a byte may be written as an octal escape."""
    found = _TITLE.search(annotation)
    try:
        return found[1].decode("unicode_escape").encode("latin-1").decode() if found else None
    except ValueError:
        return None
