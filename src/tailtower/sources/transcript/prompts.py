"""Who wrote a `user` line, and what it says once the CLI's wrapping is off. Most such lines are not prompts."""

import re

from tailtower.model.events import Author
from tailtower.sources.transcript.records import Origin

INTERRUPTION = "[Request interrupted by user"
NOTIFICATION = "<task-notification>"
FORK_BRIEF = "<fork-boilerplate>"
FOLLOW_UP = "The coordinator sent a message while you were working:"
SHELL_INPUT = "<bash-input>"
SHELL_OUTPUT = ("<bash-stdout>", "<bash-stderr>")
COMMAND = ("<command-name>", "<command-message>")
LOCAL_OUTPUT = "<local-command-"
CLI_TAGS = (*COMMAND, *SHELL_OUTPUT, LOCAL_OUTPUT)

_WRAPPING = re.compile(r'</?(?:pasted_content id="[^"<>]{0,80}"|local-command-\w{1,20}|bash-std(?:out|err))>')
_EXIT_CODE = re.compile(r"exit code:? (-?\d{1,10})\)?$")


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def unwrapped(text: str) -> str:
    if text.startswith(COMMAND):
        return f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip()
    if text.startswith(NOTIFICATION):
        return tagged(text, "summary") or text
    if text.startswith(FORK_BRIEF):
        return text.partition("</fork-boilerplate>")[2].strip().removeprefix("Your directive: ")
    if text.startswith(FOLLOW_UP):
        return text.removeprefix(FOLLOW_UP).removesuffix("Address this before completing your current task.").strip()
    return _WRAPPING.sub("", text).strip()


def kind_of(origin: Origin | str | None) -> str | None:
    return origin.kind if isinstance(origin, Origin) else origin


def author_of(text: str, origin: Origin | str | None, in_subagent: bool) -> Author:
    kind = kind_of(origin)
    if kind == "human":
        return "person"
    if kind == "task-notification" or text.startswith(NOTIFICATION):
        return "system"
    if in_subagent:
        return "agent"
    return "system" if kind else "person"


def notified_exit_code(notification: str) -> int | None:
    found = _EXIT_CODE.search(tagged(notification, "summary"))
    return int(found[1]) if found else None
