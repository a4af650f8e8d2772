"""Antigravity's tools, the files that they touch, and the checklist that it keeps in `task.md`."""

import ntpath
import posixpath
import re
from typing import Any

from tailtower.model.events import Call, TodoItem, TodoStatus
from tailtower.sources.antigravity.steps import CUT
from tailtower.sources.parsing import objects_at, text_at
from tailtower.sources.tools import Tool, describe_call

TOOLS = {
    "run_command": Tool("command", "CommandLine"),
    "view_file": Tool("read", "AbsolutePath"),
    "read_file": Tool("read", "Path"),
    "write_to_file": Tool("edit", "TargetFile"),
    "replace_file_content": Tool("edit", "TargetFile"),
    "multi_replace_file_content": Tool("edit", "TargetFile"),
    "write_file": Tool("edit", "Path"),
    "edit_file": Tool("edit", "Path"),
    "list_dir": Tool("search", "DirectoryPath"),
    "grep_search": Tool("search", "Query"),
    "find_by_name": Tool("search", "Pattern"),
    "search_web": Tool("web", "query"),
    "read_url_content": Tool("web", "Url"),
    "ask_question": Tool("question", "questions"),
    "ask_permission": Tool("other", "Target"),
    "call_mcp_tool": Tool("other", "ToolName"),
    "manage_task": Tool("job", "Action"),
    "command_status": Tool("job", "CommandId"),
    "schedule": Tool("job", "Prompt"),
    "invoke_subagent": Tool("subagent", "Role"),
    "browser_subagent": Tool("subagent", "TaskName"),
}
LONGEST_CHECKLIST = 16_000

_EDIT_NAMES = {
    "CodeContent": "content",
    "Content": "content",
    "TargetContent": "old_string",
    "Target": "old_string",
    "ReplacementContent": "new_string",
    "Replacement": "new_string",
    "ReplacementChunks": "edits",
}
_PHRASES = ("Description", "toolSummary", "toolAction")
_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_BRAIN = re.compile(r"/(?:\.gemini/[^/]+/brain/|brain/[0-9a-f]{8}-[0-9a-f-]{27}/)")
_CHECKBOX = re.compile(r"^[ \t]*[-*] `?\[([ xX/])\]`? +(.+)", re.MULTILINE)
_STATUSES: dict[str, TodoStatus] = {" ": "pending", "/": "in_progress"}


def common_arguments(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Under the names that `describe_call` knows."""
    common = {key: value for key, value in arguments.items() if key not in _PHRASES}
    if name in TOOLS and TOOLS[name].action == "edit":
        common = _renamed(common)
        if chunks := objects_at(common, "edits"):
            common["edits"] = list(map(_renamed, chunks))
    return common


def call_of(name: str, arguments: dict[str, Any], common: dict[str, Any], cwd: str | None, detail: bool) -> Call:
    call = describe_call(TOOLS.get(name), name, common, cwd, detail)
    call.description = text_at(arguments, *_PHRASES) or None
    call.target = call.target or call.description or ""
    return call


def is_artifact(path: str) -> bool:
    """The agent's own notes and scratch files."""
    return _BRAIN.search(path.replace("\\", "/")) is not None


def is_checklist(path: str) -> bool:
    return ntpath.basename(path) == "task.md" and is_artifact(path)


def edited(checklist: str, edit: dict[str, Any]) -> str:
    """Empty if the edit cannot be followed: no list is better than a wrong one."""
    if "content" in edit:
        checklist = text_at(edit, "content")
    else:
        for chunk in objects_at(edit, "edits") or [edit]:
            old = text_at(chunk, "old_string")
            checklist = checklist.replace(old, text_at(chunk, "new_string"), 1) if old and old in checklist else ""
    return "" if CUT.search(checklist) or len(checklist) > LONGEST_CHECKLIST else checklist


def todos_of(checklist: str) -> list[TodoItem]:
    return [TodoItem(text.strip(), _STATUSES.get(mark, "completed")) for mark, text in _CHECKBOX.findall(checklist)]


def widened(folder: str | None, path: str, is_file: bool = False) -> str | None:
    """The folder that holds both. A path on another branch of the file system's root is a stray, and is left out."""
    rules = ntpath if _DRIVE.match(path) else posixpath
    if not rules.isabs(path) or "/.gemini/" in path.replace("\\", "/") + "/" or is_artifact(path + "/"):
        return folder
    path = str(rules.normpath(rules.dirname(path) if is_file else path))
    if folder is None or folder == path:
        return path
    try:
        common: str = rules.commonpath([folder, path])
    except ValueError:
        return folder
    return folder if rules.dirname(common) == common else common


def _renamed(edit: dict[str, Any]) -> dict[str, Any]:
    return {_EDIT_NAMES.get(key, key): value for key, value in edit.items()}
