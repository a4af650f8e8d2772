"""A transcript's line, and its uncut twin in `transcript_full.jsonl`."""

import contextlib
import io
import os
import re
from typing import Any, BinaryIO, cast

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tailtower.sources.files import LONGEST_LINE, open_shared, regular_file
from tailtower.sources.parsing import Count, parse, parse_or

PROMPT, PLANNER = "USER_INPUT", "PLANNER_RESPONSE"
CUT = re.compile(r"\n<truncated \d+ bytes>")
# Steps are written a little out of order, so a twin can lie behind a few later ones.
LATER_STEPS_SEARCHED = 16
_LONGEST_ESCAPE = len(r"\ud83d\ude00")


class ToolCall(Struct):
    name: str = ""
    args: dict[str, Any] | None = None


class Key(Struct):
    step_index: Count
    type: str
    created_at: str = ""
    status: str = ""


class Step(Key, omit_defaults=True):
    source: str = ""
    content: str | None = None
    thinking: str | None = None
    tool_calls: list[ToolCall] | None = None
    error: str | None = None
    error_code: int | None = None
    exit_code: int | None = None
    model: str | None = None
    input_tokens: Count | None = None
    cache_read_tokens: Count | None = None
    output_tokens: Count | None = None


STEP = msgspec.json.Decoder(Step)
_KEY = msgspec.json.Decoder(Key)
_ANY = msgspec.json.Decoder()
_NO_KEY = Key(0, "")


def decode_arguments(step: Step) -> None:
    """In `transcript.jsonl`, each argument is a string that holds JSON."""
    for call in step.tool_calls or ():
        call.args = {name: _decoded(value) for name, value in (call.args or {}).items()}


def is_cut(record: bytes) -> bool:
    # The IDE cuts without listing `truncated_fields`, and Go may escape the marker's `<`.
    return b"truncated" in record and re.search(rb'truncated(?: \d+ bytes|_fields")', record) is not None


def uncut(step: Step, transcript: str, offset: int) -> tuple[Step, int]:
    """The step with its cut fields filled in, if its twin lies at or after `offset`; and where to search on from."""
    path = os.path.join(os.path.dirname(transcript), "transcript_full.jsonl")
    with contextlib.suppress(OSError, msgspec.DecodeError, RecursionError):
        if found := regular_file(path):
            with io.BufferedReader(cast(io.RawIOBase, open_shared(path))) as file:
                line, offset = _find(file, step, offset if offset <= found.st_size else 0)
            if line:
                step = _filled(step, parse(STEP, line))
    return step, offset


def _find(file: BinaryIO, step: Step, offset: int) -> tuple[bytes | None, int]:
    wanted = Key(step.step_index, step.type, step.created_at, step.status)
    near = None
    position, later = file.seek(offset), 0
    while later < LATER_STEPS_SEARCHED and (line := file.readline(LONGEST_LINE)).endswith(b"\n"):
        key = parse_or(_KEY, line, _NO_KEY)
        if key == wanted:
            return line, position
        # One file may hold only a step's last form.
        if replace(key, status=step.status) == wanted:
            near = line, position
        position += len(line)
        later += (key.created_at, key.step_index) > (step.created_at, step.step_index)
        offset = offset if later else position
    return near or (None, offset)


def _filled(step: Step, full: Step) -> Step:
    """The twin may be written late, so it changes what events say but never which there are."""
    same_calls = [call.name for call in step.tool_calls or ()] == [call.name for call in full.tool_calls or ()]
    return replace(
        step,
        content=step.content and (full.content or step.content),
        thinking=step.thinking and (full.thinking or step.thinking),
        tool_calls=full.tool_calls if same_calls else step.tool_calls,
    )


def _decoded(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    cut = CUT.search(value) if value.startswith('"') else None
    if cut is None:
        return parse_or(_ANY, value, value)
    # The cut took the closing quote, and may have fallen inside an escape.
    for end in range(cut.start(), max(0, cut.start() - _LONGEST_ESCAPE), -1):
        if (head := parse_or(_ANY, value[:end] + '"', None)) is not None:
            return head + cut[0]
    return value
