"""The shapes of Gemini CLI's files."""

import hashlib
import os
from typing import Any

import msgspec
from msgspec import Raw, field

from tailtower.sources.files import LARGEST_DOCUMENT, open_shared
from tailtower.sources.genai import Part
from tailtower.sources.parsing import ABSENT, Camel, Count, parse, parse_or

Content = str | Part | list[Part | str] | None


class Thought(Camel):
    subject: str = ""
    description: str = ""


class TokenCounts(Camel):
    input: Count = 0
    output: Count = 0
    cached: Count = 0
    thoughts: Count = 0
    tool: Count = 0


class ToolCall(Camel):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    timestamp: str = ""
    result: Content = None
    result_display: Raw = ABSENT
    agent_id: str | None = None


class Update(Camel):
    session_id: str | None = None
    summary: str | None = None
    messages: list[Raw] | None = None


class Patch(Camel):
    remove_ids: list[str] = []


class Line(Camel):
    """A message, the header, or one of the three changes."""

    id: str = ""
    type: str = ""
    timestamp: str = ""
    content: Content = None
    display_content: Content = None
    thoughts: list[Thought] | None = None
    tokens: TokenCounts | None = None
    model: str | None = None
    tool_calls: list[ToolCall] | None = None
    session_id: str | None = None
    start_time: str = ""
    summary: str | None = None
    update: Update | None = field(default=None, name="$set")
    patch: Patch | None = field(default=None, name="$patch")
    rewind_to: str | None = field(default=None, name="$rewindTo")


class _Document(Camel):
    messages: list[Raw]
    session_id: str = ""
    start_time: str = ""
    summary: str | None = None


class _Projects(Camel):
    projects: dict[str, str] = {}


_DOCUMENT = msgspec.json.Decoder(_Document)
_PROJECTS = msgspec.json.Decoder(_Projects)


def parts_of(content: Content) -> list[Part]:
    listed = content if isinstance(content, list) else [content] if content else []
    return [Part(part) if isinstance(part, str) else part for part in listed]


def split_document(data: bytes) -> list[bytes]:
    """Without `lastUpdated`, which would make each new message a change to the first record."""
    document = parse(_DOCUMENT, data)
    header = {"sessionId": document.session_id, "startTime": document.start_time, "summary": document.summary}
    return [msgspec.json.encode(header), *map(bytes, document.messages)]


def document_id(path: str) -> str:
    """Empty if the document is damaged or too large."""
    if os.path.getsize(path) > LARGEST_DOCUMENT:
        return ""
    with open_shared(path) as file:
        return parse_or(_DOCUMENT, file.read(), _Document([])).session_id


def folders_by_name(data: bytes) -> dict[str, str]:
    """Working folders, by the name that their logs' folder has now, and by the one that it had in older releases."""
    projects = parse(_PROJECTS, data).projects
    return {key: path for path, name in projects.items() for key in (name, hashlib.sha256(path.encode()).hexdigest())}
