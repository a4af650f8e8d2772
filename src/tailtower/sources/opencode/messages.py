"""A message and its parts as records, in an order to which later writes only add."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

import msgspec

from tailtower.model.events import Damage
from tailtower.sources.files import LONGEST_LINE
from tailtower.sources.opencode import records as r
from tailtower.sources.parsing import parse, parse_or

# A `patch` lists whatever changed on disk, whoever changed it, and `step-finish` repeats its message's usage.
IGNORED_PARTS = frozenset({"step-start", "step-finish", "patch", "snapshot", "file", "agent", "retry"})
_QUOTED_BY_RUN = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
T = TypeVar("T")
Named = tuple[str, r.Record | Damage]


class PartRow(NamedTuple):
    id: str
    created: float
    part: r.Part | Damage


def parse_row(decoder: msgspec.json.Decoder[T], data: bytes) -> T | Damage:
    try:
        return "too_long" if len(data) > LONGEST_LINE else parse(decoder, data)
    except RecursionError:
        return "too_deep"
    except (msgspec.DecodeError, TypeError):
        return "malformed"


def of_prompt(rows: Iterable[PartRow], at: float, settled: bool, from_run: bool) -> Iterator[Named]:
    """The parts are written one by one, so what the program added counts only once no typed text can follow."""
    typed: list[str] = []
    added: list[str] = []
    images = 0
    for name, _, part in rows:
        if isinstance(part, str):
            yield name, part
        elif part.type == "compaction":
            yield name, r.Compacting(at, part.auto, part.overflow)
        elif part.type in ("text", "subtask"):
            text = parse_or(r.TEXT, part.text if part.type == "text" else part.prompt, "")
            if part.synthetic or part.ignored:
                added.append(text)
            else:
                typed.append(_unquoted(text) if from_run else text)
                yield name, r.Asked(at, "\n\n".join(typed), images, synthetic=False)
        elif part.mime.startswith("image/"):
            images += 1
            if typed:
                yield name, r.Asked(at, "\n\n".join(typed), images, synthetic=False)
        elif part.type not in IGNORED_PARTS:
            yield name, r.Unknown(at, part.type)
    if settled and not typed and (added or images):
        yield "untyped", r.Asked(at, "" if images else "\n\n".join(added), images, synthetic=not images)


def of_reply(rows: list[PartRow], is_over: bool) -> list[Named]:
    """Text and calls stand where they began, and hold back all after them until they are whole.

    Thinking and results stand where they ended. A call's own start time is no guide: it moves as the call runs.
    """
    timed: list[tuple[float, int, str, r.Record | Damage]] = []
    held_from = float("inf")
    for name, created, part in rows:
        if isinstance(part, str):
            timed.append((created, 0, name, part))
            continue
        state = part.state
        # In a fork, the row is newer than the times inside it.
        began = min(created, state.time.start or part.time.start or created)
        if part.type == "step-start":
            held_from = float("inf")  # A request that is tried again leaves the last try's parts unfinished.
        elif part.type == "tool" and state.status != "pending":
            timed.append((began, 0, name, r.Called(began, name, part.tool, state.input)))
            if state.status != "running":
                end = max(began, state.time.end or began)
                result = r.Returned(end, name, state.status != "completed", state.error, state.output, state.metadata)
                timed.append((end, 1, f"{name}.", result))
        elif part.type == "tool" or (part.type == "text" and part.time.start and not part.time.end and not is_over):
            held_from = min(held_from, began)
        elif part.type == "text":
            timed.append((began, 0, name, r.Said(part.time.end or began, part.text, thinking=False)))
        elif part.type == "reasoning":
            if ended := part.time.end:
                timed.append((ended, 0, name, r.Said(ended, part.text, thinking=True)))
        elif part.type not in IGNORED_PARTS:
            timed.append((began, 0, name, r.Unknown(began, part.type)))
    timed.sort(key=lambda entry: entry[:2])
    return [(name, record) for at, _, name, record in timed if is_over or at < held_from]


def _unquoted(text: str) -> str:
    """`opencode run` puts quotes around an argument that has a space in it."""
    quoted = _QUOTED_BY_RUN.fullmatch(text) if " " in text else None
    return quoted[1].replace('\\"', '"') if quoted else text
