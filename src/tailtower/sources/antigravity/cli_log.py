"""The CLI's own log, one for each process. It quotes all that is typed, so only the named values are kept of it."""

import os
import re
from datetime import datetime

from msgspec import Struct, field

from tailtower.model.events import AttentionKind, Tier
from tailtower.model.session import Permission

NAME = re.compile(r"cli-(\d{4})(\d\d)\d\d_\d{6}\.log")
_SKIP_FLAG = "--dangerously-skip-permissions"
_MODES: dict[str, Tier] = {"accept-edits": "edits", "auto": "reviewer", "plan": "plan"}
_SETTINGS: dict[str, Tier] = {
    "request-review": "asks",
    "strict": "asks",
    "proceed-in-sandbox": "edits",
    "always-proceed": "bypass",
}
_ID, _STEP = r"(?P<id>[\w-]{1,80})", r"(?P<step>\d{1,12})"
# By how a message begins: what it means, and the rest of it.
_MESSAGES = {
    "Starting language server process with pid ": ("start", r"(?P<value>\d{1,10})"),
    "Creating CLI server backend: ": ("workspace", r".*?workspaceDirs=\[(?P<value>.*?)(?: /| [A-Za-z]:\\|\](?: |$))"),
    "CLI settings initialized: ": ("setting", r".*toolPermission=(?P<value>[\w-]{1,40})"),
    "SetCycleMode called:": ("mode", r' ?"?(?P<value>[\w-]{0,40})'),
    _SKIP_FLAG + ": auto-approving": ("skip", ""),
    "Propagating selected model override to backend: ": ("model", r'label="(?P<value>[^"]{1,100})"'),
    "Created conversation ": ("serve", _ID),
    "Streaming conversation ": ("serve", _ID),
    "Sending user message to conversation ": ("send", _ID),
    "Surfacing tool confirmation: ": ("permission", rf'"(?P<value>[^"]{{0,80}})" at step {_STEP}'),
    "Surfacing ask_question at step ": ("question", _STEP),
    "Responding to tool confirmation: ": ("answer", rf"convID={_ID}, stepIdx={_STEP}(?P<value>, approved=false)?"),
    "Tool confirmation for conversation ": ("answer", rf"{_ID} step {_STEP}(?P<value>.*approved=false)?"),
    "AskQuestion response for conversation ": ("answer", rf"{_ID} step {_STEP}"),
    "Auto-approving tool confirmation": ("answer", rf".*step {_STEP}"),
    "Print mode: soft-denying tool confirmation": ("answer", rf".*step {_STEP}"),
    "Cancelling in-progress response for conversation ": ("cancel", _ID),
    "CLI program exited, shutting down": ("exit", ""),
}
_OPENINGS = tuple(opening.encode() for opening in _MESSAGES)
_RESTS = {opening: (meaning, re.compile(rest)) for opening, (meaning, rest) in _MESSAGES.items()}
_HEAD = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:ERROR: logging before google\.Init: )?"
    rb"[IWEF](\d\d)(\d\d) (\d\d):(\d\d):(\d\d)\.(\d{6}) +\d+ \S+"
)


class Wait(Struct):
    kind: AttentionKind
    tool: str | None
    since: float


class Served(Struct):
    """One conversation in one process. `waits` go by step. `stopped` is when it was cancelled or a step was denied."""

    at: float
    waits: dict[int, Wait] = field(default_factory=dict)
    stopped: float | None = None
    denied: int | None = None


class Run(Struct):
    """`pids` maps each to when it logged its start: two processes that start in one second share a log."""

    path: str
    pids: dict[int, float] = field(default_factory=dict)
    exits: int = 0
    workspace: str | None = None
    model: str | None = None
    setting: str = ""
    mode: str = ""
    skips: bool = False
    confirmed: float = 0.0
    current: str = ""
    served: dict[str, Served] = field(default_factory=dict)

    def permission(self) -> Permission | None:
        if self.skips:
            return Permission(_SKIP_FLAG, "bypass", self.confirmed)
        if self.mode in _MODES and _SETTINGS.get(self.setting) != "bypass":
            return Permission(self.mode, _MODES[self.mode], self.confirmed)
        return Permission(self.setting, _SETTINGS.get(self.setting), self.confirmed) if self.setting else None

    def take(self, line: bytes) -> None:
        prefix, _, message = line.partition(b"] ")
        if not message.startswith(_OPENINGS) or not (head := _HEAD.fullmatch(prefix)):
            return
        text = message.decode("utf-8", "replace").rstrip()
        opening = next(filter(text.startswith, _RESTS), "")
        if opening and (rest := _RESTS[opening][1].match(text, len(opening))):
            self._note(_RESTS[opening][0], rest.groupdict(""), self._time(head))

    def _time(self, head: re.Match[bytes]) -> float:
        """Lines give local time with no year. In the repeated hour, the later reading keeps a process alive."""
        name = NAME.fullmatch(os.path.basename(self.path))
        month, day, hour, minute, second, micro = map(int, head.groups())
        year = int(name[1]) + (month < int(name[2])) if name else 1970
        return datetime(year, month, day, hour, minute, second, micro, fold=1).timestamp()

    def _note(self, meaning: str, parts: dict[str, str], time: float) -> None:
        value = parts.get("value", "")
        self.confirmed = time
        if meaning == "start":
            self.pids[int(value)] = time
        elif meaning == "exit":
            self.exits += 1
        elif meaning == "skip":
            self.skips = True
        elif meaning in ("workspace", "setting", "mode", "model"):
            setattr(self, meaning, value)
        elif meaning in ("serve", "send"):
            self.current = parts["id"]
            earlier = self.served.get(self.current) if meaning == "serve" else None
            self.served[self.current] = earlier or Served(time)
            self.served[self.current].at = time
        elif served := self.served.get(parts.get("id", "")) or self.served.get(self.current):
            _note_wait(served, meaning, parts, time, own=parts.get("id", self.current) in self.served)


def _note_wait(served: Served, meaning: str, parts: dict[str, str], time: float, own: bool) -> None:
    """What is not the conversation's `own` is a subagent's, whose prompt was shown in it."""
    step, value = int(parts.get("step", -1)), parts.get("value")
    if meaning == "answer":
        served.waits.pop(step, None)
        if value and own:
            served.stopped, served.denied = time, step
    elif meaning != "cancel":
        served.waits[step] = Wait("question" if meaning == "question" else "permission", value or None, time)
        served.stopped = served.denied = None
    elif own:
        served.waits.clear()
        served.stopped, served.denied = time, None
