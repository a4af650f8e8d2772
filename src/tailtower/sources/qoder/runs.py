"""Which process holds a session and what it waits for, from the event log that each run keeps of it."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from tailtower.model.evidence import Facts, Signal
from tailtower.sources import processes
from tailtower.sources.owners import Owners
from tailtower.sources.parsing import parse, unix_time
from tailtower.sources.qoder import QODER_WORK, QWEN_WORK
from tailtower.sources.side_files import Followed, Reread, listing, modified
from tailtower.sources.source import Log

# A request that a rule approves may be logged too, and is resolved at once.
GRACE_SECONDS = 1.5

_SEGMENT = re.compile(r"(.+-p(\d{1,10}))\.jsonl")
_APPS = {QODER_WORK: r"(?:^|[\\/])QoderWork(?:CN)?(?:\.exe)?$", QWEN_WORK: r"(?:^|[\\/])QwenWork(?:CN)?(?:\.exe)?$"}


class Manifest(Struct):
    """Its `argv` can hold a prompt, and is not read."""

    started_at: str


class Details(Struct):
    tool_name: str | None = None
    hook_event_name: str | None = None


class Entry(Struct):
    type: str
    ts: str = ""
    turn_id: str | None = None
    tool_call_id: str | None = None
    data: Details | None = None


class Segment(Struct):
    """`logs_turns`: this build logs what a turn does, so a request would show."""

    requests: dict[str | None, Entry] = field(default_factory=dict)
    logs_turns: bool = False
    ended: bool = False


_MANIFEST = msgspec.json.Decoder(Manifest)
_ENTRY = msgspec.json.Decoder(Entry)


class Runs:
    def __init__(self) -> None:
        # By session, so that they can go with it.
        self._manifests: dict[str, Reread[Manifest]] = defaultdict(lambda: Reread(partial(parse, _MANIFEST)))
        self._segments: dict[str, Followed[Segment]] = defaultdict(lambda: Followed(Segment, _take))
        self._apps = {label: Owners(program) for label, program in _APPS.items()}

    def signals(self, logs: Mapping[Log, Facts]) -> dict[str, Signal]:
        own = {log: facts for log, facts in logs.items() if not log.parent}
        signals = {log.native_id: signal for log, facts in own.items() if (signal := self._signal(log, facts))}
        for label, owners in self._apps.items():
            unseen = {log: facts for log, facts in own.items() if log.label == label and log.native_id not in signals}
            for log, owner in owners.find(unseen):
                signals[log.native_id] = Signal(via="process list", alive=True, pid=owner.pid, sure=False)
        return signals

    def forget(self, native_id: str) -> None:
        self._manifests.pop(native_id, None)
        self._segments.pop(native_id, None)
        for owners in self._apps.values():
            owners.forget(native_id)

    def _signal(self, log: Log, facts: Facts) -> Signal | None:
        projects, slug = os.path.split(os.path.dirname(log.path))
        logs = os.path.join(os.path.dirname(projects), "logs")
        entries = listing(os.path.join(logs, "sessions", slug, log.native_id, "segments"))
        # Names begin with the time. A run that came and went does not hide an older one that lives.
        runs = sorted(
            (entry.path, name[1], int(name[2])) for entry in entries if (name := _SEGMENT.fullmatch(entry.name))
        )
        for path, run_id, pid in reversed(runs):
            if processes.living_since(pid, time.time()) is None:
                continue
            manifest = self._manifests[log.native_id].get(os.path.join(logs, "runs", run_id, "manifest.json"))
            started = processes.living_since(pid, unix_time(manifest.started_at, 0) if manifest else modified(path))
            if started is not None and not (segment := self._segments[log.native_id].get(path)).ended:
                return _living(segment, pid, started)
        return self._gone(log, runs[-1][0], facts) if runs else None

    def _gone(self, log: Log, path: str, facts: Facts) -> Signal | None:
        if not processes.was_last_writer(path, facts.written):
            return None
        left_in_good_order = facts.turn_open and self._segments[log.native_id].get(path).ended
        return Signal(via="side log", alive=False, status="idle" if left_in_good_order else None)


def _living(segment: Segment, pid: int, started: float) -> Signal:
    signal = Signal(via="side log", alive=True, pid=pid, started=started, sees_waits=segment.logs_turns)
    for request in segment.requests.values():
        if (since := unix_time(request.ts, 0)) <= time.time() - GRACE_SECONDS:
            tool = request.data.tool_name if request.data else None
            return replace(
                signal, status="waiting", waiting_for="permission", tool=tool, since=since, wait_certainty="probable"
            )
    return signal


def _take(segment: Segment, line: bytes) -> None:
    entry = parse(_ENTRY, line)
    if entry.type == "permission.requested":
        segment.requests[entry.tool_call_id] = entry
        segment.logs_turns = True
    elif entry.type in ("permission.resolved", "permission.failed"):
        segment.requests.pop(entry.tool_call_id, None)
    elif entry.type == "turn.started":
        segment.logs_turns, segment.ended = True, False
    elif entry.type == "turn.finished":
        segment.requests = {call: one for call, one in segment.requests.items() if one.turn_id != entry.turn_id}
    elif entry.data and entry.data.hook_event_name in ("SessionStart", "SessionEnd"):
        segment.ended = entry.data.hook_event_name == "SessionEnd"
        segment.requests.clear()
