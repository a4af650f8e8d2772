"""OpenCode's tools, and what their results say."""

import re
from typing import Any

from tailtower.model.events import Call, Change, Outcome
from tailtower.sources import changes
from tailtower.sources.opencode import records as r
from tailtower.sources.parsing import text_at
from tailtower.sources.tools import Tool, describe_call

TOOLS = {
    "bash": Tool("command", "command"),
    "read": Tool("read", "filePath"),
    "edit": Tool("edit", "filePath"),
    "multiedit": Tool("edit", "filePath"),
    "write": Tool("edit", "filePath"),
    "apply_patch": Tool("edit", "filePath"),
    "glob": Tool("search", "pattern"),
    "grep": Tool("search", "pattern"),
    "list": Tool("search", "path"),
    "codesearch": Tool("web", "query"),
    "websearch": Tool("web", "query"),
    "webfetch": Tool("web", "url"),
    "task": Tool("subagent", "description"),
    "todowrite": Tool("todo"),
    "todoread": Tool("todo"),
    "question": Tool("question", "questions"),
    "plan_enter": Tool("question"),
    "plan_exit": Tool("plan"),
    "skill": Tool("other", "name"),
}
# After these the turn stops. A rejection that gives a reason, or a rule's, lets the model go on.
STOPPING = ("The user rejected permission to use this specific tool call.", "The user dismissed this question")
_REJECTED = ("The user rejected permission", "The user dismissed", "The user has specified a rule")
_ABORTED_COMMAND = b"User aborted the command\\n</shell_metadata>"
_SHARED_NAMES = {"oldString": "old_string", "newString": "new_string"}
_PATCHED_PATH = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)


def describe(tool: str, arguments: dict[str, Any], cwd: str | None, detail: bool) -> Call:
    if tool == "edit":
        arguments = {_SHARED_NAMES.get(key, key): value for key, value in arguments.items()}
    elif tool == "apply_patch" and (first := _PATCHED_PATH.search(text_at(arguments, "patchText"))):
        arguments = {**arguments, "filePath": first[1].strip()}
    return describe_call(TOOLS.get(tool), tool, arguments, cwd, detail)


def outcome_of(tool: str, result: r.Returned, metadata: r.Metadata) -> Outcome:
    if result.failed and result.error.startswith(_REJECTED):
        return "rejected"
    if result.failed:
        return "cancelled" if metadata.interrupted or result.error == "Tool execution aborted" else "failed"
    if tool == "bash" and metadata.exit is None:
        # A command that was stopped has no exit code, and the last lines of its output say why.
        end = bytes(memoryview(result.output)[-400:])
        return "cancelled" if _ABORTED_COMMAND in end else "failed" if b"</shell_metadata>" in end else "ok"
    # A call with an unknown name or bad arguments is turned into one of `invalid`, which succeeds.
    return "failed" if tool == "invalid" or (tool == "bash" and metadata.exit) else "ok"


def edits_of(target: str, metadata: r.Metadata, cwd: str | None) -> tuple[Change, ...]:
    if not metadata.files:
        if not target:
            return ()
        if metadata.diff:
            return (changes.from_hunks(target, changes.hunks_in(metadata.diff)),)
        return (Change(target, "create" if metadata.exists is False else "edit"),)
    edits = []
    for file in metadata.files:
        if file.move_path or file.type == "delete":
            edits.append(Change(changes.absolute(file.file_path, cwd), "delete"))
        if file.type != "delete":
            path = changes.absolute(file.move_path or file.file_path, cwd)
            hunks = changes.hunks_in(file.patch or file.diff)
            edits.append(changes.from_hunks(path, hunks, "create" if file.type == "add" else "edit"))
    return tuple(edits)
