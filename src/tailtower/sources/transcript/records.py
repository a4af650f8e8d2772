"""The fields of a transcript that matter. Bulky ones stay raw until they are wanted."""

from typing import Any

from msgspec import Raw, Struct, field

from tailtower.sources.parsing import ABSENT, Camel, Count


class CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = None


class ServerTools(Struct, gc=False):
    web_search_requests: Count | None = None


class ReplyUsage(Struct, gc=False):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: CacheWrites | None = None
    server_tool_use: ServerTools | None = None
    speed: str | None = None
    inference_geo: str | None = None


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Raw = ABSENT
    is_error: bool | None = None


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] = ""
    stop_reason: str | None = None
    usage: ReplyUsage | None = None


class Origin(Camel):
    kind: str | None = None


class Attachment(Camel):
    type: str = ""
    prompt: Raw = ABSENT
    bypass: bool | None = None
    origin: Origin | str | None = None


class ApiError(Camel):
    status: int | None = None


class CompactMetadata(Camel):
    trigger: str | None = None
    pre_tokens: Count | None = None
    post_tokens: Count | None = None


class Line(Camel):
    """`writer` is the session with which the writing process began: after `/clear` it is not the line's own."""

    type: str
    subtype: str | None = None
    uuid: str | None = None
    timestamp: str | None = None
    session_id: str | None = None
    writer: str | None = field(default=None, name="session_id")
    forked_from: Any = None
    cwd: str | None = None
    git_branch: str | None = None
    version: str | None = None
    is_sidechain: bool | None = None
    agent_id: str | None = None
    message: Message | None = None
    content: Raw = ABSENT
    attachment: Attachment | None = None
    request_id: str | None = None
    request_session_id: str | None = None
    is_aborted_mid_stream: bool | None = None
    is_api_error_message: bool | None = None
    api_error_status: int | None = None
    error: ApiError | str | None = None
    prompt_id: str | None = None
    prompt_source: str | None = None
    turn_origin: str | None = None
    origin: Origin | str | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    permission_mode: str | None = None
    tool_use_result: Raw = ABSENT
    tool_denial_kind: str | None = None
    tool_call_ended: str | None = None
    compact_metadata: CompactMetadata | None = None
    operation: str | None = None
    custom_title: str | None = None
    ai_title: str | None = None


class Hunk(Camel):
    old_start: int = 0
    old_lines: int = 0
    new_start: int = 0
    new_lines: int = 0
    lines: list[str] = []


class ShellEditedFile(Camel):
    file_path: str
    hunks: list[Hunk] = []


class ShellEdits(Camel):
    files: list[ShellEditedFile] = []
    changed_files: list[str] = []
    created_files: list[str] = []
    deleted_files: list[str] = []


class CreatedTask(Camel):
    id: str | int


class ToolDetails(Camel):
    """`toolUseResult`, for the built-in tools that report more than their text."""

    type: str | None = None
    structured_patch: list[Hunk] | None = None
    bash_edit_diff: ShellEdits | None = None
    background_task_id: str | None = None
    background_output_path: str | None = None
    agent_id: str | None = None
    task: CreatedTask | None = None
    search_count: Count | None = None
