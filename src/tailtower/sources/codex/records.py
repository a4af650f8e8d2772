"""The fields of a rollout that matter, in both dialects."""

from typing import Any

from msgspec import Raw, Struct

from tailtower.sources.parsing import ABSENT, Count


class Record(Struct, gc=False):
    pass


class Row(Record):
    """Only the new dialect has `ordinal`."""

    type: str
    timestamp: str = ""
    ordinal: int | None = None
    payload: Raw = ABSENT


class Typed(Record):
    type: str = ""


class Git(Record):
    branch: str | None = None


class Header(Record):
    cwd: str | None = None
    cli_version: str | None = None
    model_provider: str | None = None
    git: Git | None = None
    source: Any = None
    thread_source: str | None = None
    session_id: str | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    history_base: dict[str, Any] | None = None
    subagent_history_start_ordinal: int | None = None
    agent_path: str | None = None


class Collaboration(Record):
    mode: str | None = None


class Settings(Record):
    model: str | None = None
    model_provider_id: str | None = None
    service_tier: str | None = None
    cwd: str | None = None
    approval_policy: str | dict[str, Any] | None = None
    approvals_reviewer: str | None = None
    sandbox_policy: Typed | None = None
    collaboration_mode: Collaboration | None = None


class SettingsApplied(Record):
    thread_settings: Settings


class Failure(Record):
    message: str = ""
    codex_error_info: str | dict[str, Any] | None = None


class TurnEdge(Record):
    turn_id: str | None = None
    model_context_window: Count | None = None
    error: Failure | None = None


class Part(Record):
    type: str = ""
    text: str = ""


class Words(Record):
    """The old dialect's prompts, replies and reasoning, and the summary of a compaction."""

    message: str = ""
    text: str = ""
    images: list[Raw] | None = None
    local_images: list[Raw] | None = None


class Mail(Record):
    content: list[Part] = []


class MailNote(Record):
    trigger_turn: bool = False


class FileEdit(Record):
    type: str = "update"
    unified_diff: str = ""
    content: str = ""
    move_path: str | None = None


class Item(Record):
    type: str
    id: str = ""
    text: str = ""
    content: list[Part] = []
    summary_text: list[str] = []
    questions: list[dict[str, Any]] | None = None
    command: list[str] = []
    process_id: str | int | None = None
    source: str | None = None
    status: str = "completed"
    exit_code: int | None = None
    aggregated_output: str | None = None
    changes: dict[str, FileEdit] = {}
    agent_thread_id: str | None = None


class ItemCompleted(Record):
    item: Raw


class PatchEnd(Record):
    call_id: str
    success: bool = True
    status: str | None = None
    changes: dict[str, FileEdit] = {}


class ToolCall(Record):
    """A function has `arguments`, a custom tool `input`, and a tool that the provider runs an `action`."""

    type: str
    name: str = ""
    call_id: str | None = None
    arguments: str | dict[str, Any] = ""
    input: str | None = None
    action: dict[str, Any] | None = None


class ToolOutput(Record):
    call_id: str | None = None
    output: str | list[Part] = ""


class Used(Record):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0
    total_tokens: Count = 0


class UsageRecord(Record):
    usage: Used
    response_id: str | None = None
    model: str | None = None


class RunningUsage(Record):
    total_token_usage: Used
    last_token_usage: Used
    model_context_window: Count | None = None


class Window(Record):
    used_percent: float = 0
    window_minutes: Count | None = None
    resets_at: Count | str | None = None
    resets_in_seconds: Count | None = None


class Credits(Record):
    has_credits: bool = False
    unlimited: bool = False
    balance: str | float | None = None


class Limits(Record):
    limit_id: str | None = None
    limit_name: str | None = None
    primary: Window | None = None
    secondary: Window | None = None
    credits: Credits | None = None
    plan_type: str | None = None


class TokenCount(Record):
    info: RunningUsage | None = None
    rate_limits: Limits | None = None
