"""Why a session has its state."""

import time
from collections.abc import Iterator

from tailtower.doctor.findings import Finding, Section, counted, ok
from tailtower.model.evidence import Signal
from tailtower.model.session import Reason, Session
from tailtower.model.status import clock
from tailtower.state.summary import Summary
from tailtower.state.verdict import READY_SECONDS, SILENT_SECONDS, TROUBLE_SECONDS
from tailtower.tower.tower import Tower

REASONS: dict[Reason, str] = {
    "process_gone": "a turn is open, and its process is gone",
    "rebooted": "a turn is open, and the machine has started again since its last line",
    "unreachable": "its machine cannot be reached",
    "waiting": "it cannot go on without you",
    "subagent_waiting": "one of its subagents cannot go on without you",
    "turn_open": "a turn is open",
    "process_busy": "its process says that it is busy",
    "subagent_working": "one of its subagents is working",
    "provider_fault": "the last turn ended in an error from the model's provider",
    "stopped_by_person": "the last turn was stopped",
    "process_idle": "a turn is open in the log, but its process says that it is idle",
    "process_alive": "no turn is open, and its process lives",
    "background_job": "no turn is open, and a background job runs",
    "just_ended": f"the last turn ended under {READY_SECONDS // 60} minutes ago, and its process cannot be seen",
    "turn_ended": "no turn is open, and no process is known to hold it",
    "silent": f"a turn is open, but nothing was written for {SILENT_SECONDS // 60} minutes, and no process is seen",
    "aged": f"it crashed, failed or was stopped over {TROUBLE_SECONDS // 3600} hours ago",
}


def explain(tower: Tower, session: Session) -> list[Section]:
    verdict = [ok(f"{session.state} ({session.certainty}), because {REASONS[session.reason]}"), ok(session.status.line)]
    if wait := session.attention:
        tool = f" for {wait.tool}" if wait.tool else ""
        verdict.append(ok(f"The wait: {wait.kind}{tool}, since {_ago(wait.since)}, {wait.certainty}, via {wait.via}"))
    verdict += [ok(f"Subagent {subagent.id}: {subagent.state}") for subagent in session.subagents]
    relatives = (session.id, *tower.board.ancestors(session.id))
    signal = next(filter(None, map(tower.signals.by_id.get, relatives)), None)
    return [
        Section(session.id, verdict),
        Section("Log", [ok(tower.index.logs[session.id].path), *_log(tower.index.entries[session.id].summary)]),
        Section("Process", list(_process(session, signal))),
    ]


def _log(summary: Summary) -> Iterator[Finding]:
    turn = summary.work.turn
    if summary.updated:
        yield ok(f"Last event {_ago(summary.updated)}")
    if turn is None:
        yield ok("No turn of its own")
    elif turn.ended is not None:
        yield ok(f"The last turn ended {_ago(turn.ended)}: {turn.reason}")
    else:
        tools = "".join(f", {call.tool}" for call in turn.calls.values())
        yield ok(f"A turn began {_ago(turn.started)} and has no end; {counted(len(turn.calls), 'open call')}{tools}")


def _process(session: Session, signal: Signal | None) -> Iterator[Finding]:
    if signal is None:
        yield ok("No status file, lock or process speaks for this session")
    else:
        life = {True: "is alive", False: "is gone", None: "cannot be checked from here"}[signal.alive]
        pair = "" if signal.sure else ", and is only probably this session's"
        yield ok(f"Via {signal.via}: {f'pid {signal.pid}' if signal.pid else 'its process'} {life}{pair}")
        if signal.status:
            yield ok(f"Its last word: {signal.status}" + (f", {_ago(signal.since)}" if signal.since else ""))
    if session.pane:
        yield ok(f"In tmux pane {session.pane}")
    if session.state == "working" and not session.waits_visible:
        remedy = "The page of this source in the manual says what makes its waits visible."
        yield Finding("warning", "A wait for permission would look the same as work", remedy)


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    return f"{seconds / 86400:.0f} days ago" if seconds > 2 * 86400 else f"{clock(seconds)} ago"
