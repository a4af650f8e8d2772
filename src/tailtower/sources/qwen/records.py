"""The shapes of Qwen Code's files."""

import msgspec
from msgspec import Raw, Struct, field

from tailtower.model.evidence import Facts
from tailtower.sources.genai import Part
from tailtower.sources.parsing import ABSENT, Camel, Count, parse_or


class Message(Camel):
    parts: list[Part] = []


class UsageMetadata(Camel):
    prompt_token_count: Count = 0
    cached_content_token_count: Count = 0
    candidates_token_count: Count = 0
    total_token_count: Count = 0


class CallResult(Camel):
    call_id: str = ""
    status: str | None = None
    error_type: str | None = None
    result_display: Raw = ABSENT


class Display(Camel):
    type: str = ""
    exit_code: int | None = None
    output: str = ""
    subagent_name: str = ""
    subagent_session_ready: bool = False


class Telemetry(Struct, gc=False):
    name: str = field(default="", name="event.name")
    model: str | None = None
    prompt_id: str = ""
    subagent_id: str | None = None
    auth_type: str | None = None
    input_token_count: Count = 0
    cached_content_token_count: Count = 0
    output_token_count: Count = 0
    total_token_count: Count = 0
    status_code: int | str | None = None
    error_type: str | None = None
    error_message: str = ""


class CompressionInfo(Camel):
    original_token_count: Count | None = None
    new_token_count: Count | None = None
    trigger_reason: str | None = None


class Payload(Camel):
    ui_event: Telemetry | None = None
    info: CompressionInfo | None = None
    custom_title: str | None = None
    display_text: str | None = None
    phase: str | None = None
    raw_command: str = ""
    hidden_invocation: bool = False
    state: str | None = None


class Line(Camel):
    type: str
    subtype: str | None = None
    uuid: str = ""
    timestamp: str = ""
    provenance: str | None = None
    cwd: str | None = None
    version: str | None = None
    git_branch: str | None = None
    forked_from: Raw = ABSENT
    model: str | None = None
    message: Message | None = None
    usage_metadata: UsageMetadata | None = None
    context_window_size: Count | None = None
    tool_call_result: CallResult | None = None
    system_payload: Raw = ABSENT


class _Flags(Camel):
    model: str | None = None


class _Meta(Camel):
    description: str | None = None
    parent_agent_id: str | None = None
    status: str | None = None
    resolved_approval_mode: str | None = None
    model: str | None = None
    persisted_cli_flags: _Flags | None = None


_META = msgspec.json.Decoder(_Meta)


def read_meta(data: bytes, facts: Facts) -> None:
    """A subagent's log names neither its task, its model nor its mode."""
    meta = parse_or(_META, data, _Meta())
    facts.title = meta.description or facts.title
    facts.parent = meta.parent_agent_id or facts.parent
    facts.model = meta.model or (meta.persisted_cli_flags or _Flags()).model or facts.model
    hints = {"status": meta.status, "mode": meta.resolved_approval_mode}
    facts.hints |= {name: value for name, value in hints.items() if value}
