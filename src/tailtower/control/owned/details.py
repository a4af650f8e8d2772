"""An ACP tool call as a request to a person."""

from pkgutil import resolve_name

from msgspec.structs import replace

from tailtower.control.owned.connection import Json
from tailtower.model.requests import Request
from tailtower.sources import changes
from tailtower.sources.journal.calls import call_of, output_of
from tailtower.sources.parsing import object_at, objects_at, text_at
from tailtower.sources.recipes.acp import Acp
from tailtower.sources.requests import request_for
from tailtower.sources.tools import describe_call

# These say nothing of what a call would do.
_ASIDES = {"cwd", "description", "justification"}


def merged(known: Json, news: Json) -> Json:
    """A request may give fewer arguments than its call did, or none."""
    fields = {**known, **{key: value for key, value in news.items() if value is not None}}
    fields["rawInput"] = {**object_at(known, "rawInput"), **object_at(news, "rawInput")}
    fields["firstTitle"] = text_at(known, "firstTitle") or text_at(news, "title")
    return fields


def request_of(fields: Json, recipe: Acp, session: str, cwd: str) -> Request:
    arguments, title = object_at(fields, "rawInput"), text_at(fields, "title")
    name = text_at(fields, "name") or text_at(object_at(fields, "_meta"), "toolName")
    tools = resolve_name(recipe.tools) if recipe.tools else {}
    name = name or (fields["firstTitle"] if fields["firstTitle"] in tools else "")
    # A title is the agent's own wording, and must not pass for the command.
    trusted = recipe.title_is_command and fields.get("kind") == "execute"
    call = generic = call_of({**fields, "name": name, "title": title if trusted else ""}, cwd)
    if name in tools:
        call = describe_call(tools[name], name, arguments, cwd, detail=True)
        call.changes = generic.changes or call.changes
    folder = changes.absolute(text_at(arguments, "workdir", "cwd") or cwd, cwd)
    request = request_for(call, arguments, session, "owned", None if trusted else folder)
    if fields.get("kind") == "switch_mode" or request.kind == "plan":
        request.kind, request.plan = "plan", request.plan or output_of(fields) or None
    if not (request.command or request.plan or fields.get("kind") == "execute"):
        places = (text_at(place, "path") for place in objects_at(fields, "locations"))
        located = [changes.absolute(path, cwd) for path in places if path]
        request.paths = tuple(dict.fromkeys([*request.paths, *located]))
    shown = {key: value for key, value in (request.input or {}).items() if not (key == "cwd" and value == folder)}
    request.input = (shown or None) if request.command or shown.keys() - _ASIDES else None
    request.title = request.title or (output_of(fields) if trusted else title) or None
    return request


def substance_of(request: Request) -> Request:
    """Less the agent's own words about it. OpenCode may send a command's description only after it has asked."""
    if not request.command:
        return replace(request, title=None)
    arguments = {key: value for key, value in (request.input or {}).items() if key != "description"}
    return replace(request, title=None, input=arguments)
