"""The JSON in OpenCode's rows, and the records that are made of it."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from tailtower.sources.parsing import ABSENT, Count, Milliseconds


class Times(Struct, gc=False):
    start: Milliseconds | None = None
    end: Milliseconds | None = None
    completed: Milliseconds | None = None


class Cache(Struct, frozen=True):
    read: Count = 0
    write: Count = 0


class Used(Struct, frozen=True):
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    total: Count | None = None
    cache: Cache = Cache()


class FailureData(Struct, frozen=True):
    status: int | None = field(default=None, name="statusCode")
    message: str = ""
    body: str = field(default="", name="responseBody")


class Failure(Struct):
    name: str = ""
    data: FailureData = FailureData()


class Message(Struct):
    """`mode` is the older name of `agent`. `summary` is true on a compaction's reply, and diffs on a prompt."""

    role: str
    agent: str | None = None
    mode: str | None = None
    model_id: str | None = field(default=None, name="modelID")
    provider_id: str | None = field(default=None, name="providerID")
    time: Times = field(default_factory=Times)
    tokens: Used = Used()
    finish: str | None = None
    error: Failure | None = None
    summary: Raw = ABSENT


class ToolState(Struct):
    status: str = "pending"
    input: Raw = ABSENT
    output: Raw = ABSENT
    metadata: Raw = ABSENT
    error: str = ""
    time: Times = field(default_factory=Times)


class Part(Struct):
    type: str
    text: Raw = ABSENT
    synthetic: bool = False
    ignored: bool = False
    mime: str = ""
    prompt: Raw = ABSENT
    auto: bool = False
    overflow: bool = False
    tool: str = ""
    state: ToolState = field(default_factory=ToolState)
    time: Times = field(default_factory=Times)


class PatchedFile(Struct, rename="camel"):
    file_path: str = ""
    move_path: str | None = None
    type: str = "update"
    patch: str = ""
    diff: str = ""


class Metadata(Struct, rename="camel"):
    exit: int | None = None
    exists: bool | None = None
    interrupted: bool = False
    session_id: str | None = None
    diff: str = ""
    files: list[PatchedFile] = []


class Record(Struct, tag_field="type", omit_defaults=True):
    """`at` is in milliseconds."""

    at: float


class Opened(Record, tag="opened"):
    """A message begins. It is `copied` if a fork took it from another session."""

    id: str
    role: str
    agent: str | None
    model: str | None
    provider: str | None
    summary: bool
    copied: bool


class Asked(Record, tag="asked"):
    """A prompt, as far as its parts have come."""

    text: str
    images: int
    synthetic: bool


class Compacting(Record, tag="compacting"):
    auto: bool
    overflow: bool


class Said(Record, tag="said"):
    text: Raw
    thinking: bool


class Called(Record, tag="called"):
    id: str
    tool: str
    input: Raw


class Returned(Record, tag="returned"):
    id: str
    failed: bool
    error: str
    output: Raw
    metadata: Raw


class Closed(Record, tag="closed"):
    """A reply ends. One that is not `completed` was left behind by a process that died."""

    completed: bool
    tokens: Used
    finish: str | None
    error: Failure | None


class Unknown(Record, tag="unknown"):
    name: str


MESSAGE = msgspec.json.Decoder(Message)
PART = msgspec.json.Decoder(Part)
METADATA = msgspec.json.Decoder(Metadata)
TEXT = msgspec.json.Decoder(str)
INPUT = msgspec.json.Decoder(dict[str, Any])
RECORD = msgspec.json.Decoder(Opened | Asked | Compacting | Said | Called | Returned | Closed | Unknown)
