"""The bookkeeping that every decoder shares: numbering events, and pairing ends with their starts."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tailtower.model.events import (
    Call,
    CallAction,
    Change,
    Damage,
    EndReason,
    Event,
    Inherited,
    Job,
    JobStatus,
    Outcome,
    PermissionChange,
    Result,
    Tier,
    TurnEnd,
    TurnStart,
    Unreadable,
    id_of,
)
from tailtower.model.evidence import Facts
from tailtower.sources import changes
from tailtower.sources.parsing import parse_or
from tailtower.sources.source import Log

MOST_UNKNOWN_TYPES = 50


class OpenCall(Struct, array_like=True):
    """`arguments` are kept only where the result cannot be understood without them."""

    id: str | None
    tool: str
    action: CallAction
    target: str
    time: float
    arguments: dict[str, Any] | None = None
    within: tuple[str, ...] = ()


class DecoderState(Struct, omit_defaults=True):
    """Saved at every checkpoint, so it holds open items only."""

    next_seq: int = 0
    time: float = 0.0
    cwd: str | None = None
    turn_open: bool = False
    inferred_end: int | None = None
    has_run: bool = False
    mode: tuple[str, Tier | None] | None = None
    calls: dict[str, OpenCall] = {}
    jobs: dict[str, Job] = {}


class _Typed(Struct):
    type: str = ""


_TYPE_ONLY = msgspec.json.Decoder(_Typed)
State = TypeVar("State", bound=DecoderState)
AnyEvent = TypeVar("AnyEvent", bound=Event)
Owner = TypeVar("Owner")
Data = TypeVar("Data")
Handler = tuple[Callable[[Owner, Any], None], msgspec.json.Decoder[Any]]


def on(data: type[Data], method: Callable[[Owner, Data], None]) -> Handler[Owner]:
    """A decoder's method for one type of record, with the parser of what it takes."""
    return method, msgspec.json.Decoder(data)


class Decoder(ABC, Generic[State]):
    """Turns a log's records into `events` and `facts`.

    Without `detail` it may leave out outputs, diffs and arguments, but must emit the same events in the same order.
    While `counting`, only `Usage` and `Inherited` events matter, and of the facts only folder, family and limits.
    """

    state_type: ClassVar[type[DecoderState]]
    quotes: ClassVar[bool] = False
    """Every word of its events' texts stands in the JSON of its records or its state, so a scan may look there first.

    The exceptions are its `own_words`, and text from records in which the RE2 pattern `rewrites` is found.
    """
    own_words: ClassVar[str] = ""
    rewrites: ClassVar[str] = ""
    counting = False

    def __init__(self, log: Log, state: State, facts: Facts, detail: bool) -> None:
        self.log, self.state, self.facts, self.detail = log, state, facts, detail
        self.events: list[Event] = []

    @abstractmethod
    def decode(self, record: bytes) -> None:
        """Raises msgspec's errors for a record that it cannot read."""

    @abstractmethod
    def reads(self, record_type: str) -> bool:
        """Whether records of this type matter, so that one of another shape is a loss."""

    def feed(self, record: bytes | Damage) -> None:
        if isinstance(record, str):
            self.emit(Unreadable(record))
            return
        try:
            self.decode(record)
        except RecursionError:
            self.emit(Unreadable("too_deep"))
        except Exception:  # Whatever one record does to a decoder, the rest of the log still loads.
            record_type = parse_or(_TYPE_ONLY, record, _Typed()).type
            if record_type and not self.reads(record_type):
                self.pass_over(record_type)
            elif record.strip():
                self.emit(Unreadable("malformed"))

    def pass_over(self, record_type: str) -> None:
        unknown, name = self.facts.unknown, record_type[:80]
        if name not in unknown and len(unknown) >= MOST_UNKNOWN_TYPES:
            name = "other"
        unknown[name] = unknown.get(name, 0) + 1

    def emit(self, event: AnyEvent) -> AnyEvent:
        """An event that already has a `seq` replaces the earlier one."""
        state = self.state
        if event.seq < 0 and state.turn_open and state.inferred_end is not None:
            event.seq, state.inferred_end = state.inferred_end, None
        elif event.seq < 0:
            event.seq = state.next_seq
            state.next_seq += 1
        event.id = id_of(event.seq)
        event.time = event.time or state.time
        self.events.append(event)
        return event

    def start_turn(self) -> None:
        self.state.turn_open = self.state.has_run = True
        self.state.inferred_end = None
        self.state.calls.clear()
        self.emit(TurnStart())

    def end_turn(self, reason: EndReason, inferred: bool = False) -> None:
        if self.state.turn_open:
            self.state.turn_open = False
            end = self.emit(TurnEnd(reason, inferred))
            self.state.inferred_end = end.seq if inferred else None

    def continue_turn(self) -> None:
        """For a record that belongs in a turn. The next event takes the place of an end that was only inferred."""
        state = self.state
        if not state.turn_open and state.inferred_end is not None:
            state.turn_open = True
        elif not state.turn_open:
            self.start_turn()

    def inherit(self) -> None:
        self.state.turn_open = self.state.has_run = False
        self.state.inferred_end = None
        self.state.jobs.clear()
        self.events.append(Inherited(seq=self.state.next_seq))

    def open_call(self, native_id: str, call: Call, arguments: dict[str, Any] | None = None) -> None:
        self.emit(call)
        self.state.calls[native_id] = OpenCall(
            call.id, call.tool, call.action, call.target, call.time, arguments, call.within
        )

    def close_call(self, native_id: str, outcome: Outcome) -> tuple[OpenCall, Result]:
        """Emits the result, for the caller to fill in."""
        now = self.state.time
        call = self.state.calls.pop(native_id, None) or OpenCall(None, "", "other", "", now)
        result = Result(call.id, call.tool, call.action, call.target, outcome, within=call.within)
        result.seconds = max(0.0, now - call.time)
        if outcome == "ok" and call.target:
            if call.action == "edit":
                result.changes = (Change(call.target),)
            elif call.action == "command":
                result.changes = changes.removed_by(call.target, self.state.cwd)
        return call, self.emit(result)

    def start_job(self, native_id: str, call: OpenCall, output_path: str | None = None) -> None:
        output_path = output_path or changes.redirected_to(call.target, self.state.cwd)
        self.state.jobs[native_id] = self.emit(Job(call.target, call.id, output_path=output_path))

    def end_job(self, native_id: str, status: JobStatus, exit_code: int | None = None) -> None:
        if job := self.state.jobs.pop(native_id, None):
            status = "failed" if exit_code and status == "completed" else status
            self.emit(replace(job, status=status, exit_code=exit_code, ended=self.state.time))

    def set_mode(self, mode: str, tier: Tier | None) -> None:
        previous = self.state.mode
        self.facts.mode_confirmed = self.state.time
        if previous != (mode, tier):
            self.state.mode = (mode, tier)
            alert = tier == "bypass" and self.state.has_run and previous is not None and previous[1] != "bypass"
            self.emit(PermissionChange(mode, tier, alert))
