"""Which native notifications are due, by the rules that chat follows. It does no I/O and reads no clock."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from tailtower.app.feed import Snapshot
from tailtower.config.schema import Config
from tailtower.desktop.glance import naming
from tailtower.history.notices.docket import Docket
from tailtower.history.notices.news import News
from tailtower.history.notices.rules import Rules
from tailtower.model import status_words as words
from tailtower.model.language import t
from tailtower.model.session import Session

MOST_AT_ONCE = 3


class Alert(NamedTuple):
    """Plain text. With no `session` it stands for several."""

    session: str | None
    title: str
    body: str


def rules_of(config: Config) -> Rules:
    """The delay is there to spare a phone while you are at the desk, and this is the desk."""
    return Rules(replace(config.notify, delay_seconds=0, enabled=config.notify.enabled and config.hud.notifications))


class Alerts:
    def __init__(self, now: float) -> None:
        self._docket = Docket(now, now)
        self._sessions: dict[str, Session] = {}
        self._told: dict[str, News] = {}
        self._live, self._first = False, True

    def observe(self, snapshot: Snapshot, rules: Rules, now: float) -> None:
        was_live, self._live = self._live, snapshot.link == "live"
        if not self._live:
            return
        if not was_live:
            self._docket.resume(now)
        before, self._sessions = self._sessions, {session.id: session for session in snapshot.sessions}
        for gone in before.keys() - self._sessions.keys():
            self._docket.forget(gone)
        for session in snapshot.sessions:
            if session is not before.get(session.id):
                self._docket.observe(session, rules, now, answers=False)
        if self._first:  # The card shows how things stand. A notification is for what happens from now on.
            self._first = False
            for session_id, entry in self._docket.entries.items():
                if entry.news:
                    self._docket.settle(session_id, entry.news, now, told=False)

    def next_time(self, rules: Rules, now: float) -> float:
        return self._docket.next_time(rules, now) if self._live else math.inf

    def take_due(self, rules: Rules, now: float) -> list[Alert]:
        due = self._docket.due(rules, now) if self._live else {}
        for session_id, news in due.items():
            self._docket.settle(session_id, news, now)
        waits_first = sorted(due, key=lambda one: due[one].kind != "needs_you")
        alerts = [_alert(self._sessions[one], due[one]) for one in waits_first]
        if len(alerts) <= MOST_AT_ONCE:
            self._told |= due
            return alerts
        title = t(f"{len(alerts)} sessions have news", f"{len(alerts)} 个会话有新消息")
        return [Alert(None, title, "\n".join(f"{one.title} · {one.body}" for one in alerts[:MOST_AT_ONCE]) + "\n…")]

    def take_outdated(self) -> list[str]:
        """The sessions whose notification is no longer true."""
        outdated = [one for one, news in self._told.items() if not self._docket.holds(one, news)]
        for session_id in outdated:
            del self._told[session_id]
        return outdated


def _alert(session: Session, news: News) -> Alert:
    title = words.headline(session.status) + words.doubt_words(session)
    if news.kind == "finished":
        title = " · ".join(filter(None, (t("Turn finished", "本轮已完成"), words.turn_clock(session.status, 0))))
    return Alert(session.id, title, " · ".join(filter(None, naming(session))))
