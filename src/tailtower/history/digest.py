"""Since you left: what each session did, from its events alone."""

import time

from tailtower.history.checks import is_check
from tailtower.history.edits import changes_made
from tailtower.history.pages import backwards
from tailtower.history.turns import cost_of, unpriced_tokens_of
from tailtower.model import events as e
from tailtower.model.history import Check, Digest, DigestEntry, FileChanged
from tailtower.model.protocols import Sessions
from tailtower.model.session import Session, SessionQuery

UNSEEN_SECONDS = 24 * 3600
MOST_EVENTS = 20_000
_JOB_OUTCOMES: dict[e.JobStatus, e.Outcome | None] = {
    "running": None,
    "completed": "ok",
    "failed": "failed",
    "killed": "cancelled",
}


async def digest(sessions: Sessions, since: float | None, limit: int | None = None) -> Digest:
    """With no `since`, each session counts from when it was last seen, a day ago at most. A wait always shows."""
    earliest = time.time() - UNSEEN_SECONDS if since is None else since
    listed = await sessions.query(SessionQuery(active_since=earliest, subagents=True))
    family = {session.id: session for session in listed.sessions}
    entries: list[DigestEntry] = []
    for session in listed.sessions:
        if len(entries) == limit:
            break
        start = max(earliest, session.seen_until or 0) if since is None else since
        members = [one for one in _family(session, family) if (one.updated or 0) > start]
        if session.parent is None and (members or session.attention):
            tally = _Tally()
            for member in members:
                await tally.read(sessions, member, start, is_head=member is session)
            entries.append(tally.entry(session, start))
    return Digest(entries, listed.indexing)


def _family(session: Session, known: dict[str, Session]) -> list[Session]:
    below = (known[subagent.id] for subagent in session.subagents if subagent.id in known)
    return [session, *(member for child in below for member in _family(child, known))]


class _Tally:
    def __init__(self) -> None:
        self._changes: list[tuple[float, int, e.Change]] = []
        self._checks: list[Check] = []
        self._usages: dict[tuple[str, str], e.Usage] = {}
        self._failures = self._switches = 0
        self._last_reply: str | None = None
        self._partial = False

    async def read(self, sessions: Sessions, session: Session, since: float, is_head: bool) -> None:
        """Newest first, so a result comes before its call, which may be from before `since`."""
        results: dict[str | None, list[e.Result]] = {}
        jobs: dict[str | None, e.Job] = {}
        searched = 0
        async for event in backwards(sessions, session.id):
            searched += 1
            is_news = event.time > since
            if event.seq < session.inherited_before or searched > MOST_EVENTS or not (is_news or results):
                self._partial |= searched > MOST_EVENTS and is_news
                break
            if isinstance(event, e.Call) and (is_news or event.id in results):
                self._take_call(event, results.pop(event.id, []), jobs.get(event.id))
            elif isinstance(event, e.Job):
                jobs[event.call] = event
            elif not is_news:
                continue
            elif isinstance(event, e.Result) and event.call:
                results.setdefault(event.call, []).append(event)
            elif isinstance(event, e.Usage):
                self._usages.setdefault((session.id, event.reply or event.id), event)
            elif isinstance(event, e.PermissionChange):
                self._switches += event.alert
            elif isinstance(event, e.Reply) and is_head:
                self._last_reply = self._last_reply or event.text

    def _take_call(self, call: e.Call, results: list[e.Result], job: e.Job | None) -> None:
        self._failures += sum(result.outcome in e.FAILURES for result in results)
        self._changes += [
            (result.time, result.seq, change) for result in results for change in changes_made(call, result)
        ]
        if call.action == "command" and is_check(call.target):
            outcome, exit_code = (results[0].outcome, results[0].exit_code) if results else (None, None)
            if job:  # Its call's result said only that it had started.
                outcome, exit_code = _JOB_OUTCOMES[job.status], job.exit_code
            self._checks.append(Check(call.target, call.time, outcome, exit_code))

    def entry(self, session: Session, since: float) -> DigestEntry:
        files: dict[str, FileChanged] = {}
        for *_, change in sorted(self._changes, key=lambda made: made[:2]):
            file = files.setdefault(change.path, FileChanged(change.ref, change.path, change.op, 0, 0))
            file.op = change.op if "delete" in (change.op, file.op) else file.op
            file.added += change.added
            file.removed += change.removed
        usages = self._usages.values()
        return DigestEntry(
            session=session,
            since=since,
            files=sorted(files.values(), key=lambda file: -file.added - file.removed),
            check=max(self._checks, key=lambda check: check.time, default=None),
            failures=self._failures,
            cost_usd=cost_of(usages),
            unpriced_tokens=unpriced_tokens_of(usages),
            bypass_switches=self._switches,
            last_reply=self._last_reply,
            partial=self._partial,
        )
