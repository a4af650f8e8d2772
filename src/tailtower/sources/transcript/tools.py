"""The built-in tools, and what their results mean."""

import re

import msgspec
from msgspec import Raw

from tailtower.model.events import Change, Outcome
from tailtower.sources import changes
from tailtower.sources.parsing import parse_or
from tailtower.sources.tools import Tool
from tailtower.sources.transcript.records import Block, Hunk, Line, ShellEdits

TOOLS = {
    "Bash": Tool("command", "command"),
    "PowerShell": Tool("command", "command"),
    "Read": Tool("read", "file_path"),
    "Edit": Tool("edit", "file_path"),
    "MultiEdit": Tool("edit", "file_path"),
    "Write": Tool("edit", "file_path"),
    "NotebookEdit": Tool("edit", "notebook_path"),
    "Grep": Tool("search", "pattern"),
    "Glob": Tool("search", "pattern"),
    "LS": Tool("search", "path"),
    "WebSearch": Tool("web", "query"),
    "WebFetch": Tool("web", "url"),
    "Agent": Tool("subagent", "description"),
    "Task": Tool("subagent", "description"),
    "TodoWrite": Tool("todo"),
    "TaskCreate": Tool("todo", "subject"),
    "TaskUpdate": Tool("todo"),
    "AskUserQuestion": Tool("question", "questions"),
    "ExitPlanMode": Tool("plan", "plan"),
    "TaskOutput": Tool("job"),
    "BashOutput": Tool("job"),
    "TaskStop": Tool("job"),
    "KillShell": Tool("job"),
}
JOB_KILLERS = ("TaskStop", "KillShell")
EXIT_CODE = re.compile(r"Exit code (-?\d{1,10})(?:\n|$)")
CREATED_TASK = re.compile(r"Task #(\w+)")
BACKGROUND_JOB = re.compile(
    r"Command .{0,200}?background.{0,10}ID: (\w+)\)?\. Output is being written to: (.+?\.output)"
)

_CONTENT = msgspec.json.Decoder(str | list[Block])
_REFUSAL = "The user doesn't want to proceed"


def text_of(content: str | list[Block]) -> str:
    return content if isinstance(content, str) else "\n".join(block.text for block in content if block.text)


def raw_text(content: Raw) -> str:
    return text_of(parse_or(_CONTENT, content, ""))


def failure_outcome(line: Line, text: str) -> Outcome:
    if line.tool_call_ended == "stopped_during_run" or line.tool_denial_kind == "cancelled":
        return "cancelled"
    return "rejected" if line.tool_denial_kind or text.startswith(_REFUSAL) else "failed"


def hunk_lines(hunks: list[Hunk]) -> list[str]:
    return [
        line
        for hunk in hunks
        for line in (f"@@ -{hunk.old_start},{hunk.old_lines} +{hunk.new_start},{hunk.new_lines} @@", *hunk.lines)
    ]


def shell_changes(edits: ShellEdits) -> tuple[Change, ...]:
    hunks = {file.file_path: file.hunks for file in edits.files}
    deleted, created = set(edits.deleted_files), set(edits.created_files)
    return tuple(
        changes.from_hunks(
            path,
            hunk_lines(hunks.get(path, [])),
            "delete" if path in deleted else "create" if path in created else "edit",
        )
        for path in dict.fromkeys([*hunks, *edits.changed_files, *edits.created_files, *edits.deleted_files])
    )
