"""Where Qoder's lines differ from the shared transcript's."""

from typing import Any

import msgspec
from msgspec import Struct

from tailtower.model.evidence import Facts
from tailtower.sources.parsing import Count, parse_or
from tailtower.sources.transcript.records import Line, Message, ReplyUsage


class QoderUsage(ReplyUsage, gc=False):
    credits: float | None = None
    context_usage_ratio: float | None = None


class QoderMessage(Message, gc=False):
    usage: QoderUsage | None = None


class QoderLine(Line):
    """`timestamp` is a number on metadata. `tool_denial_kind` is a list where the line holds several results."""

    timestamp: Any = None
    tool_denial_kind: Any = None
    message: QoderMessage | None = None
    business_model_key: str | None = None
    directories: list[str] = []
    model: str | None = None
    context_window: Count | None = None


class Task(Struct):
    """The IDE's `<stem>-session.json`."""

    title: str | None = None
    working_dir: str | None = None
    parent_session_id: str | None = None


_TASK = msgspec.json.Decoder(Task)


def read_task(data: bytes, facts: Facts) -> None:
    task = parse_or(_TASK, data, Task())
    facts.title = task.title or facts.title
    facts.cwd = task.working_dir or facts.cwd
    facts.parent = task.parent_session_id or facts.parent
