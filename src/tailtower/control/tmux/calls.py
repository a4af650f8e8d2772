"""Which logged call a dialog asks about. The log says what it is; the screen only has to agree."""

import os
from typing import NamedTuple

from tailtower.control.tmux.view import Asking, squeezed
from tailtower.model.events import FILE_ACTIONS, Call, seq_of
from tailtower.model.requests import Request
from tailtower.sources.requests import request_for
from tailtower.tower.tower import Tower

SHOWN_END = 40
# What a plan's options mean varies, and one of them widens the agent's rights.
_NEVER = ("plan", "question", "subagent")


class Open(NamedTuple):
    """`session` is a subagent, if the call is that one's."""

    session: str
    call: Call

    @property
    def name(self) -> tuple[str, str]:
        return self.session, self.call.id


def open_ids(tower: Tower, session_id: str) -> list[tuple[str, str]]:
    family = [session_id, *(one for one in tower.board.descendants(session_id) if tower.board.verdicts[one].active)]
    turns = {member: tower.index.entries[member].summary.work.turn for member in family}
    return [(member, call) for member, turn in turns.items() if turn and turn.ended is None for call in turn.calls]


async def asked_about(tower: Tower, session_id: str, asking: Asking) -> Open | None:
    calls = []
    for member, call_id in open_ids(tower, session_id):
        events = (await tower.events(member, 1, seq_of(call_id) + 1)).events
        calls += [Open(member, call) for call in events if isinstance(call, Call)]
    return only_fit(calls, asking)


def only_fit(calls: list[Open], asking: Asking) -> Open | None:
    """None if the dialog could be about another of them."""
    commands = (squeezed(one.call.target) for one in calls if one.call.action == "command")
    if asking.command is None and any(command[-SHOWN_END:] in asking.body for command in commands):
        return None  # A command's dialog that could not be read may name any file.
    fitting = [one for one in calls if _fits(one.call, asking)]
    # A parent's call stays open for as long as its subagent asks, and its task may well speak of a "Bash command".
    if any(_could_pose(one.call, asking) for one in calls if one not in fitting and one.call.action != "subagent"):
        return None
    if len(fitting) > 1 and all(one.call.changes for one in fitting):
        # Edits of one file ask in order.
        shown = [one for one in fitting if all(squeezed(line) in asking.body for line in _changed_lines(one.call))]
        return fitting[0] if shown == fitting[:1] else None
    return fitting[0] if len(fitting) == 1 else None


def request_of(asked: Open, cwd: str | None) -> Request:
    call = asked.call
    aim = {} if call.target == call.tool else {"target": call.target}
    return request_for(call, aim | (call.input or {}), asked.session, "tmux", cwd)


def _fits(call: Call, asking: Asking) -> bool:
    if call.action == "command" or asking.command is not None:
        return call.action == "command" and squeezed(call.target) == asking.command
    if call.action in FILE_ACTIONS:
        marks = [os.path.basename(path) for path in [change.path for change in call.changes] or [call.target]]
    elif call.target == call.tool:
        marks = [call.tool.rpartition("__")[2], *(one for one in (call.input or {}).values() if isinstance(one, str))]
    else:
        marks = [call.target]
    return call.action not in _NEVER and all(mark and squeezed(mark) in asking.body for mark in marks)


def _could_pose(call: Call, asking: Asking) -> bool:
    """Whether its own dialog could read as this one: it quotes a dialog's words, or goes on after a blank line."""
    arguments = (one for one in (call.input or {}).values() if isinstance(one, str))
    words = squeezed(" ".join([call.target, call.description or "", *arguments]))
    has_rows = "\n" in call.target or len(call.target) > SHOWN_END
    goes_on = asking.command is not None and has_rows and words.startswith(asking.command)
    return goes_on or any(landmark in words for landmark in asking.landmarks)


def _changed_lines(call: Call) -> list[str]:
    lines = (line for change in call.changes for line in (change.diff or "").split("\n"))
    return [line[1:] for line in lines if line.startswith(("+", "-"))]
