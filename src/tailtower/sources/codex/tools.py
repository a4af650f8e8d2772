"""Codex's tools as calls, and what their outputs say. An output has no error flag, so its text must tell."""

import re
import shlex
from typing import Any, Literal, NamedTuple

import msgspec

from tailtower.model.events import Call, CallAction, Change, Outcome, TodoItem
from tailtower.sources import changes
from tailtower.sources.codex.records import FileEdit
from tailtower.sources.parsing import as_written, objects_at, parse_or, text_at
from tailtower.sources.tools import Tool, describe_call, todo_item

TOOLS = {
    "exec_command": Tool("command", "cmd"),
    "shell": Tool("command", "command"),
    "shell_command": Tool("command", "command"),
    "local_shell": Tool("command", "command"),
    "write_stdin": Tool("job"),
    "wait": Tool("job"),
    "view_image": Tool("read", "path"),
    "web_search": Tool("web", "query"),
    "tool_search": Tool("search", "query"),
    "update_plan": Tool("todo"),
    "request_user_input": Tool("question", "questions"),
    "spawn_agent": Tool("subagent", "task_name"),
    "wait_agent": Tool("subagent"),
}

_OPS: dict[str, Literal["edit", "create", "delete"]] = {"add": "create", "delete": "delete"}
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+?)\r?$", re.MULTILINE)
_HEADER = re.compile(r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original|Total|Script)\b[^\n]*\n){1,6}Output:\n?")
_EXIT = re.compile(r"(?:exited with code|Exit code:) (-?\d{1,10})")
_RUNNING = re.compile(r"running with (session|cell) ID (\w+)")
_ABORTED = re.compile(r"(?:Wall time: [^\n]*\n)?aborted\b")
_REJECTED = re.compile(r"rejected by user|Rejected\(|action was rejected")
_ERROR = re.compile(r"unsupported |failed to |unable to |invalid |error\b|\w+ (?:failed|is unavailable|is not)", re.I)


class Said(NamedTuple):
    """`running` names the process or script that goes on in the background."""

    outcome: Outcome
    text: str
    exit_code: int | None = None
    running: str | None = None


class _Metadata(msgspec.Struct):
    exit_code: int


class _Wrapped(msgspec.Struct):
    output: str
    metadata: _Metadata


_WRAPPED: msgspec.json.Decoder[_Wrapped | None] = msgspec.json.Decoder(_Wrapped)


def describe(name: str, arguments: dict[str, Any], cwd: str | None, detail: bool) -> Call:
    if name == "apply_patch":
        proposed = _proposed(text_at(arguments, "input"), cwd)
        return Call(name, "edit", proposed[0].path if proposed else "", changes=proposed)
    if isinstance(words := arguments.get("command"), list):
        arguments = {**arguments, "command": command_line(list(map(as_written, words)))}
    call = describe_call(TOOLS.get(name), name, arguments, cwd, detail)
    call.description = text_at(arguments, "justification") or call.description
    if name == "spawn_agent":
        call.target = call.target or text_at(arguments, "message")
    return call


def command_line(words: list[str]) -> str:
    """Without the shell that Codex wraps it in."""
    return words[-1] if len(words) > 2 and words[-2].lower() in ("-lc", "-c", "-command", "/c") else shlex.join(words)


def plan_of(arguments: dict[str, Any]) -> list[TodoItem]:
    return [todo_item(text_at(step, "step"), text_at(step, "status")) for step in objects_at(arguments, "plan")]


def applied(edits: dict[str, FileEdit], cwd: str | None) -> tuple[Change, ...]:
    found = []
    for name, edit in edits.items():
        path = changes.absolute(edit.move_path or name, cwd)
        if edit.move_path or edit.type == "delete":
            found.append(Change(changes.absolute(name, cwd), "delete"))
        if edit.type == "add":
            found.append(changes.from_content(path, edit.content))
        elif edit.type != "delete":
            found.append(changes.from_hunks(path, [edit.unified_diff.removesuffix("\n")]))
    return tuple(found)


def read_output(text: str, action: CallAction) -> Said:
    if header := _HEADER.match(text):
        exited, running = _EXIT.search(header[0]), _RUNNING.search(header[0])
        code, body = int(exited[1]) if exited else None, text[header.end() :]
        if header[0].startswith("Script failed"):
            return Said("rejected" if _REJECTED.search(body) else "failed", body)
        return Said("failed" if code else "ok", body, code, running and running[2])
    if text.startswith('{"output"') and (wrapped := parse_or(_WRAPPED, text, None)):
        return Said("failed" if wrapped.metadata.exit_code else "ok", wrapped.output, wrapped.metadata.exit_code)
    if _ABORTED.match(text):
        return Said("cancelled", text)
    # A command or patch that ran has a header, and the agent tools answer in JSON.
    failed = action in ("command", "edit") and not text.startswith("Success.")
    if failed or _ERROR.match(text) or (action == "subagent" and not text.startswith("{")):
        return Said("rejected" if _REJECTED.search(text) else "failed", text)
    return Said("ok", text)


def _proposed(patch: str, cwd: str | None) -> tuple[Change, ...]:
    parts = _PATCHED_FILE.split(patch)
    found = []
    for verb, name, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        lines = [line for line in body.strip("\n").split("\n") if line and not line.startswith("*** ")]
        hunks = ["@@" if line.startswith("@@") else line for line in lines]
        hunks = hunks if hunks[:1] == ["@@"] else ["@@", *hunks]
        found.append(changes.from_hunks(changes.absolute(name, cwd), hunks, _OPS.get(verb.lower(), "edit")))
    return tuple(found)
