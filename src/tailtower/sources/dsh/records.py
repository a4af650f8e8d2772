"""The fields of dsh's log that matter, in every generation. Bulky ones stay raw until they are wanted."""

from msgspec import Raw

from tailtower.sources.parsing import ABSENT, Camel, Count, Milliseconds


class Row(Camel):
    """An event, or the header, which alone has the fields from `created_at` on."""

    type: str
    seq: int | None = None
    time: Milliseconds | None = None
    data: Raw = ABSENT
    surface_op: str | dict[str, Raw] | None = None
    created_at: Milliseconds | None = None
    cwd: str | None = None
    parent_session: str | None = None
    origin: str | None = None
    seed_length: int | None = None


class Block(Camel):
    """Up to v3, a tool's result is wrapped in a block of its own."""

    type: str = ""
    text: str = ""
    tool_call_id: str | None = None
    is_error: bool = False
    content: list["Block"] = []


class Origin(Camel):
    kind: str | None = None
    call_id: str | None = None
    plugin: str | None = None
    sender_session_id: str | None = None


class Route(Camel):
    provider: str | None = None
    model: str | None = None
    context_window: Count | None = None


class Message(Camel):
    id: str | None = None
    content: list[Block] = []
    source: Origin | None = None
    tool_call_id: str | None = None
    is_error: bool = False


class RequestUsage(Camel):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0


class ModelMessage(Camel):
    id: str | None = None
    content: list[Block] = []
    source: Route | None = None


class Answer(Camel):
    message: ModelMessage
    usage: RequestUsage | None = None
    interrupted: bool = False
    stream: list[Raw] = []


class Failure(Camel):
    code: str | None = None
    status: int | None = None


class EndCause(Camel):
    kind: str = "completed"
    error: Failure | None = None


class Chunk(Camel):
    """Only the chunk that finishes a stream has a `reason`."""

    usage: RequestUsage | None = None
    reason: EndCause | None = None


class StreamItem(Camel):
    chunk: Chunk | None = None


class Attempt(Camel):
    stream: list[StreamItem] = []


class Retry(Camel):
    failure: Failure | None = None


class TurnEnded(Camel):
    reason: EndCause | None = None


class ToolCall(Camel):
    name: str
    call_id: str = ""
    arguments: Raw = ABSENT
    is_error: bool = False


class ToolResult(Camel):
    message: Message
    error: Failure | None = None
    meta: Raw = ABSENT


class EditHunk(Camel):
    old_text: str | None = None
    new_text: str | None = None


class EditMeta(Camel):
    path: str | None = None
    operation: str | None = None
    diffs: list[EditHunk] = []


class JobCall(Camel):
    call_id: str = ""


class JobChange(Camel):
    job_id: str
    tool_call: JobCall | None = None
    status: str | None = None
    detail: str | None = None


class ApprovalChange(Camel):
    id: str
    tool_name: str | None = None
    call_id: str | None = None
    reason: str | None = None
    outcome: str | None = None


class Compacting(Route):
    compaction_id: str = ""
    turn: int | None = None
    summary: list[Block] = []
    usage: RequestUsage | None = None


class Splice(Camel):
    target: str = ""
    start: Count = 0
    removed_count: Count = 0
    inserted: list[Message] = []


class Setting(Camel):
    """The events that set one thing."""

    preset: str | None = None
    mode: str | None = None
    policy: str | None = None
    active: bool | None = None
    cwd: str | None = None
    label: str | None = None
    inherited: bool = False


class Title(Camel):
    title: str
    source: Origin | None = None


class Command(Camel):
    name: str | None = None
    args: str | None = None
    text: str | None = None
