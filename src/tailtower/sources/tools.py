"""An agent's tools as a table, and the calls that follow from it."""

from typing import Any, NamedTuple

from tailtower.model.events import FILE_ACTIONS, Call, CallAction, Change, TodoItem, TodoStatus
from tailtower.sources import changes
from tailtower.sources.parsing import as_written, objects_at, text_at

_EDIT_ARGUMENTS = ("old_string", "new_string", "content", "edits")
_SEARCHED = ("path", "paths", "dir_path", "glob", "include", "include_pattern", "SearchPath", "Includes")
_TODO_STATUSES: dict[str, TodoStatus] = {"in_progress": "in_progress", "completed": "completed"}


class Tool(NamedTuple):
    """`target` is the argument that says what the call is aimed at."""

    action: CallAction
    target: str = ""


def describe_call(tool: Tool | None, name: str, arguments: dict[str, Any], cwd: str | None, detail: bool) -> Call:
    if tool is None:
        return Call(name, "other", name, input=arguments or None)
    target = _target(arguments.get(tool.target))
    if target and tool.action in FILE_ACTIONS:
        target = changes.absolute(target, cwd)
    call = Call(name, tool.action, target, within=searched(arguments) if tool.action == "search" else ())
    if detail:
        shown = ["description", tool.target] if isinstance(arguments.get(tool.target), str) else ["description"]
        if tool.target != "description":
            call.description = text_at(arguments, "description") or None
        if tool.action == "edit" and (proposed := _proposed_change(target, arguments)):
            call.changes = (proposed,)
            shown += _EDIT_ARGUMENTS
        call.input = {key: value for key, value in arguments.items() if key not in shown} or None
    return call


def searched(arguments: dict[str, Any]) -> tuple[str, ...]:
    values = (arguments[key] for key in _SEARCHED if key in arguments)
    places = (place for value in values for place in (value if isinstance(value, list) else [value]))
    return tuple(place for place in places if isinstance(place, str))


def todo_item(text: str, status: str) -> TodoItem:
    return TodoItem(text, _TODO_STATUSES.get(status, "pending"))


def todo_items(values: dict[str, Any]) -> list[TodoItem]:
    return [todo_item(text_at(todo, "content"), text_at(todo, "status")) for todo in objects_at(values, "todos")]


def _target(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(text_at(item, "question") if isinstance(item, dict) else as_written(item) for item in value)
    return value if isinstance(value, str) else ""


def _proposed_change(path: str, arguments: dict[str, Any]) -> Change | None:
    if isinstance(content := arguments.get("content"), str):
        return changes.from_content(path, content)
    edits = [arguments] if "new_string" in arguments else objects_at(arguments, "edits")
    pairs = [(text_at(edit, "old_string"), text_at(edit, "new_string")) for edit in edits]
    return changes.from_replacements(path, pairs) if pairs else None
