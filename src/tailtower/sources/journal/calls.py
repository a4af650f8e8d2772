"""What an ACP tool call says, once its updates are merged."""

import shlex
from typing import Any

from tailtower.model.events import Call, CallAction, Change
from tailtower.sources import changes
from tailtower.sources.parsing import object_at, objects_at, text_at
from tailtower.sources.tools import searched

_ACTIONS: dict[str, CallAction] = {
    "execute": "command",
    "read": "read",
    "edit": "edit",
    "move": "edit",
    "delete": "delete",
    "search": "search",
    "fetch": "web",
}
_PATHS = ("file_path", "filePath", "path")
_TARGETS: dict[CallAction, tuple[str, ...]] = {
    "command": ("command", "cmd"),
    "search": ("pattern", "query"),
    "web": ("url", "query"),
    "plan": ("plan",),
    "read": _PATHS,
    "edit": _PATHS,
    "delete": _PATHS,
}


def call_of(fields: dict[str, Any], cwd: str | None) -> Call:
    """The protocol leaves the arguments' names to the agent, so the title stands in where none is recognised."""
    kind, title, arguments = text_at(fields, "kind"), text_at(fields, "title"), object_at(fields, "rawInput")
    action = "plan" if kind == "switch_mode" and text_at(arguments, "plan") else _ACTIONS.get(kind, "other")
    key = next((key for key in _TARGETS.get(action, ()) if _words(arguments.get(key))), "")
    target, proposed = _words(arguments.get(key)), _diffs(fields, cwd)
    places = [text_at(place, "path") for place in objects_at(fields, "locations")]
    if _TARGETS.get(action) == _PATHS:
        path = target or next(iter(places), "") or (proposed[0].path if proposed else "")
        # A title is no path, and would be counted as an edited file.
        target = changes.absolute(path, cwd) if path else ""
    else:
        target = target or title
    rest = {name: value for name, value in arguments.items() if name != key}
    tool = text_at(fields, "name") or (kind if kind in _ACTIONS else "tool")
    within = (*searched(arguments), *places) if action == "search" else ()
    return Call(tool, action, target, title if title and title != target else None, rest or None, proposed, within)


def output_of(fields: dict[str, Any]) -> str:
    texts = [text_of(object_at(item, "content")) for item in objects_at(fields, "content")]
    raw = text_at(fields, "rawOutput") or text_at(object_at(fields, "rawOutput"), "output", "stdout", "error")
    return "\n".join(filter(None, texts)) or raw


def exit_code_of(fields: dict[str, Any]) -> int | None:
    raw = object_at(fields, "rawOutput")
    code = raw.get("exit_code", raw.get("exitCode"))
    return code if type(code) is int and abs(code) < 1 << 32 else None


def text_of(block: dict[str, Any]) -> str:
    """A content block's words. A link shows as its address; pictures and sound are left out."""
    return text_at(block, "text") or text_at(object_at(block, "resource"), "text") or text_at(block, "uri")


def _words(value: Any) -> str:
    if isinstance(value, list):
        return shlex.join(map(str, value))
    return value if isinstance(value, str) else ""


def _diffs(fields: dict[str, Any], cwd: str | None) -> tuple[Change, ...]:
    found = []
    for item in objects_at(fields, "content"):
        if item.get("type") == "diff" and text_at(item, "path"):
            path, old, new = changes.absolute(item["path"], cwd), item.get("oldText"), text_at(item, "newText")
            edited = isinstance(old, str)
            found.append(
                changes.from_replacements(path, [(str(old), new)]) if edited else changes.from_content(path, new)
            )
    return tuple(found)
